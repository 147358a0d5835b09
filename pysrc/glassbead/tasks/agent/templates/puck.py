# Puck: push a sliding puck onto coins, for 200 steps. Each coin scores 1.
import math
import random


class Game:
    actions = ((-1, 1), (-1, 1))  # continuous: the push along x, and along y
    width, height = 400, 300

    def reset(self):
        self.x, self.y, self.vx, self.vy = 200, 150, 0, 0
        self.time = 0
        self.add_coin()
        return self.get_observation()

    def add_coin(self):
        self.coin_x, self.coin_y = random.uniform(30, 370), random.uniform(30, 270)

    def step(self, action):
        push_x, push_y = action
        self.vx = 0.85 * self.vx + 1.5 * push_x
        self.vy = 0.85 * self.vy + 1.5 * push_y
        self.x = min(386, max(14, self.x + self.vx))
        self.y = min(286, max(14, self.y + self.vy))
        has_coin = math.hypot(self.coin_x - self.x, self.coin_y - self.y) < 30
        if has_coin:
            self.add_coin()
        self.time += 1
        return self.get_observation(), 1 if has_coin else 0, self.time == 200

    def get_observation(self):
        return [self.coin_x - self.x, self.coin_y - self.y, self.vx, self.vy]

    def draw(self):
        return [
            {"type": "circle", "x": self.coin_x, "y": self.coin_y, "radius": 16, "color": "yellow"},
            {"type": "circle", "x": self.x, "y": self.y, "radius": 14, "color": "blue"},
        ]
