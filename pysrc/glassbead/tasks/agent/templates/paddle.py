# Paddle: return the ball. Each return scores 1, and the game ends at a miss or at 10.
import random


class Game:
    actions = ("stay", "left", "right")
    width, height = 400, 300

    def reset(self):
        self.paddle = 200
        self.x, self.y = random.uniform(20, 380), 20
        self.vx, self.vy = random.uniform(-8, 8), 9
        self.returns = 0
        return self.get_observation()

    def step(self, action):
        if action == "left":
            self.paddle = max(40, self.paddle - 12)
        if action == "right":
            self.paddle = min(360, self.paddle + 12)
        self.x += self.vx
        self.y += self.vy
        if self.x < 8:
            self.vx = abs(self.vx)
        if self.x > 392:
            self.vx = -abs(self.vx)
        if self.y < 8:
            self.vy = 9
        is_at_bottom = self.y > 272 and self.vy > 0
        is_hit = is_at_bottom and abs(self.x - self.paddle) < 48
        if is_hit:
            self.vx, self.vy = random.uniform(-8, 8), -9
            self.returns += 1
        done = (is_at_bottom and not is_hit) or self.returns == 10
        return self.get_observation(), 1 if is_hit else 0, done

    def get_observation(self):
        return [self.x - self.paddle, self.x, self.y, self.vx, self.vy]

    def draw(self):
        return [
            {"type": "rect", "x": self.paddle - 40, "y": 280, "width": 80, "height": 10, "color": "blue"},
            {"type": "circle", "x": self.x, "y": self.y, "radius": 8, "color": "orange"},
        ]
