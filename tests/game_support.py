"""A small game in both languages, whose best score is known, and helpers that write it to a file."""

#: Three steps of naming the side that a pixel coordinate is on. Perfect play scores 3, and random play 1.5.
PYTHON_GAME = """\
import random


class Game:
    actions = ["left", "right"]

    def reset(self):
        self.time = 0
        return self.get_observation()

    def get_observation(self):
        self.x = random.choice([random.uniform(0, 280), random.uniform(360, 640)])
        return [self.x, self.time]

    def step(self, action):
        reward = int((action == "right") == (self.x > 320))
        self.time += 1
        return self.get_observation(), reward, self.time == 3
"""
JAVASCRIPT_GAME = """\
export class Game {
  actions = ["left", "right"];
  reset() {
    this.time = 0;
    return this.getObservation();
  }
  getObservation() {
    this.x = Math.random() * 280 + (Math.random() < 0.5 ? 0 : 360);
    return [this.x, this.time];
  }
  step(action) {
    const reward = Number((action === "right") === this.x > 320);
    this.time += 1;
    return [this.getObservation(), reward, this.time === 3];
  }
}
"""
GAME_SOURCES = {"py": PYTHON_GAME, "js": JAVASCRIPT_GAME}


def edit_source(source, replacements):
    for old_text, new_text in replacements.items():
        assert old_text in source
        source = source.replace(old_text, new_text)
    return source


def write_game(directory, language, replacements=None):
    path = directory / f"game.{language}"
    path.write_text(edit_source(GAME_SOURCES[language], replacements or {}))
    return path
