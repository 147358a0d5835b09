# Flap: fly through the gaps. Each gap scores 1, and the game ends at a crash or at 10.
import random


class Game:
    actions = ("wait", "flap")
    width, height = 400, 300

    def reset(self):
        self.y, self.vy = 150, 0
        self.gaps = 0
        self.add_wall()
        return self.get_observation()

    def add_wall(self):
        self.wall_x, self.gap_y = 400, random.uniform(70, 230)

    def step(self, action):
        self.vy = -7 if action == "flap" else self.vy + 1
        self.y += self.vy
        self.wall_x -= 9
        is_in_wall = self.wall_x < 70 and abs(self.y - self.gap_y) > 45
        if is_in_wall or not 10 <= self.y <= 290:
            return self.get_observation(), 0, True
        has_passed = self.wall_x < 10
        if has_passed:
            self.gaps += 1
            self.add_wall()
        return self.get_observation(), 1 if has_passed else 0, self.gaps == 10

    def get_observation(self):
        return [self.y, self.vy, self.wall_x, self.gap_y - self.y]

    def draw(self):
        wall = {"type": "rect", "x": self.wall_x, "width": 40, "color": "green"}
        return [
            wall | {"y": 0, "height": self.gap_y - 55},
            wall | {"y": self.gap_y + 55, "height": 300},
            {"type": "circle", "x": 60, "y": self.y, "radius": 10, "color": "orange"},
        ]
