"""The task that generates one more text token by token, and estimates the overlap at every order."""

from glassbead.engines.text.ngrams import MAX_ORDER, Candidates
from glassbead.engines.text.token_sampler import TokenSampler
from glassbead.serialization.archive import Archive
from glassbead.serialization.checkpoint import verify_checkpoint_kind
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.write.generation import GenerationLimits, GenerationTask
from glassbead.tasks.write.settings import WriteSettings

CHECKPOINT_KIND = "write-pen"
MIN_WARM_UP_TOKENS, MAX_WARM_UP_TOKENS = 2, 16
ORDERS_PER_STEP = 2


class StepwiseGenerationTask(GenerationTask):
    """The whole texts are the first batch. A step appends one token to `state`, and estimates two orders."""

    state: TokenSampler

    def __init__(self, settings: WriteSettings, inputs: TaskInputs, limits: GenerationLimits) -> None:
        super().__init__(settings, inputs, limits)
        self.reset_sampler(0)

    @property
    def done(self) -> bool:
        return self.state.finished and self.has_all_estimates

    @property
    def has_all_estimates(self) -> bool:
        return len(self.overlap_estimates) == MAX_ORDER

    def step(self) -> None:
        self.estimate_missing_orders(ORDERS_PER_STEP)
        if not self.state.finished:
            self.state.step(self.model.ngram_model, self.model.constraints)

    def get_progress(self) -> None:
        return None

    def get_candidates(self) -> Candidates:
        return self.model.ngram_model.get_candidates(self.state.context)

    def append_token(self, token: int) -> None:
        """Append `token` instead of a sample. A stale selection, which is not a candidate, is ignored."""
        if not self.state.finished and token in self.get_candidates().tokens:
            self.state.append_token(token, self.model.ngram_model, self.model.constraints)

    def reset_sampler(self, attempt: int) -> None:
        self.state = TokenSampler(self.settings.seed, attempt)
        self.state.initialise(self.model.ngram_model, self.model.prompt)

    def advance_to_branch(self, min_candidates: int) -> None:
        """Sample a few tokens, up to a context with `min_candidates` successors. Reset if there is none."""
        for token_count in range(MAX_WARM_UP_TOKENS):
            if token_count >= MIN_WARM_UP_TOKENS and len(self.get_candidates().tokens) >= min_candidates:
                return
            self.state.step(self.model.ngram_model, self.model.constraints)
            if self.state.finished:
                break
        self.reset_sampler(0)

    def estimate_missing_orders(self, max_count: int = MAX_ORDER) -> None:
        missing_orders = [order for order in range(1, MAX_ORDER + 1) if order not in self.overlap_estimates]
        for order in missing_orders[:max_count]:
            self.get_overlap_estimate(order)

    def create_checkpoint(self) -> Archive:
        """Store the sampler, since selected tokens cannot be replayed. The context is stored as strings."""
        sampler = self.state
        header = {
            "seed": sampler.seed,
            "attempt": sampler.attempt,
            "words": sampler.words.copy(),
            "context": [self.corpus.vocabulary[token] for token in sampler.context],
            "length": sampler.length,
            "finished": sampler.finished,
        }
        return Archive(CHECKPOINT_KIND, header)

    def load_checkpoint(self, checkpoint: Archive) -> None:
        """Restore the sampler, unless its context has a word that is not in the current vocabulary."""
        verify_checkpoint_kind(checkpoint, CHECKPOINT_KIND)
        header, vocabulary = checkpoint.header, self.corpus.vocabulary
        if all(word in vocabulary for word in header["context"]):
            self.state = TokenSampler(
                seed=self.settings.seed,
                attempt=abs(int(header["attempt"])),
                words=list(map(str, header["words"])),
                context=[vocabulary.index(word) for word in header["context"][-MAX_ORDER:]],
                length=int(header["length"]),
                finished=bool(header["finished"]),
            )
        self.estimate_missing_orders()
