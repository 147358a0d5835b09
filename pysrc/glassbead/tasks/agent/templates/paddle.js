// Paddle: return the ball. Each return scores 1, and the game ends at a miss or at 10.
export class Game {
  actions = ["stay", "left", "right"];
  width = 400;
  height = 300;

  reset() {
    this.paddle = 200;
    this.ball = { x: 20 + Math.random() * 360, y: 20, vx: Math.random() * 16 - 8, vy: 9 };
    this.returns = 0;
    return this.getObservation();
  }

  step(action) {
    const { ball } = this;
    if (action === "left") this.paddle = Math.max(40, this.paddle - 12);
    if (action === "right") this.paddle = Math.min(360, this.paddle + 12);
    ball.x += ball.vx;
    ball.y += ball.vy;
    if (ball.x < 8) ball.vx = Math.abs(ball.vx);
    if (ball.x > 392) ball.vx = -Math.abs(ball.vx);
    if (ball.y < 8) ball.vy = 9;
    const isAtBottom = ball.y > 272 && ball.vy > 0;
    const isHit = isAtBottom && Math.abs(ball.x - this.paddle) < 48;
    if (isHit) {
      ball.vx = Math.random() * 16 - 8;
      ball.vy = -9;
      this.returns += 1;
    }
    const done = (isAtBottom && !isHit) || this.returns === 10;
    return [this.getObservation(), isHit ? 1 : 0, done];
  }

  getObservation() {
    const { x, y, vx, vy } = this.ball;
    return [x - this.paddle, x, y, vx, vy];
  }

  draw() {
    return [
      { type: "rect", x: this.paddle - 40, y: 280, width: 80, height: 10, color: "blue" },
      { type: "circle", x: this.ball.x, y: this.ball.y, radius: 8, color: "orange" },
    ];
  }
}
