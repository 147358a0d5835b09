"""Export an agent's policy, with its observation scaling, as a module with no imports."""

from typing import TYPE_CHECKING

from glassbead.export.literals import format_union, shorten_floats
from glassbead.export.renderer import ModuleSpec
from glassbead.formatting import format_count

if TYPE_CHECKING:
    from glassbead.models.agent import AgentModel
    from glassbead.models.base import Language


def describe_module(model: AgentModel, language: Language) -> ModuleSpec:
    policy, interface = model.policy, model.interface
    layers = [
        {"weights": shorten_floats(weights), "biases": shorten_floats(biases)}
        for weights, biases in policy.network.layers
    ]
    values = {
        "POLICY_ACTIONS": interface.action_values,
        "ACTION_BOUNDS": interface.action_bounds,
        "OBSERVATION_CATEGORIES": interface.observation_categories,
        "OBSERVATION_LENGTH": interface.observation_length,
        "OBSERVATION_OFFSETS": shorten_floats(policy.observation_offsets),
        "OBSERVATION_SCALES": shorten_floats(policy.observation_scales),
        "POLICY_LAYERS": layers,
        "POLICY_WEIGHTS": [layer["weights"] for layer in layers],
        "POLICY_BIASES": [layer["biases"] for layer in layers],
    }
    template_name = "agent_continuous" if interface.action_bounds else "agent_discrete"
    flags = ["categories"] if interface.observation_categories else []
    sizes = "-".join(map(str, policy.network.sizes))
    header = [
        f"An agent: a network ({sizes}, ReLU) trained in glassbead for {format_count(model.record.step_count, 'step')}.",
        "",
        "Pass each observation as the game returns it: game.step(predict(observation)).",
    ]
    return ModuleSpec(
        template_name, header, values, flags=flags, types={"Action": format_union(interface.action_values)}
    )
