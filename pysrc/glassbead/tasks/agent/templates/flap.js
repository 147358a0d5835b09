// Flap: fly through the gaps. Each gap scores 1, and the game ends at a crash or at 10.
export class Game {
  actions = ["wait", "flap"];
  width = 400;
  height = 300;

  reset() {
    this.y = 150;
    this.vy = 0;
    this.gaps = 0;
    this.addWall();
    return this.getObservation();
  }

  addWall() {
    this.wallX = 400;
    this.gapY = 70 + Math.random() * 160;
  }

  step(action) {
    this.vy = action === "flap" ? -7 : this.vy + 1;
    this.y += this.vy;
    this.wallX -= 9;
    const isInWall = this.wallX < 70 && Math.abs(this.y - this.gapY) > 45;
    if (isInWall || this.y < 10 || this.y > 290) return [this.getObservation(), 0, true];
    const hasPassed = this.wallX < 10;
    if (hasPassed) {
      this.gaps += 1;
      this.addWall();
    }
    return [this.getObservation(), hasPassed ? 1 : 0, this.gaps === 10];
  }

  getObservation() {
    return [this.y, this.vy, this.wallX, this.gapY - this.y];
  }

  draw() {
    return [
      { type: "rect", x: this.wallX, y: 0, width: 40, height: this.gapY - 55, color: "green" },
      { type: "rect", x: this.wallX, y: this.gapY + 55, width: 40, height: 300, color: "green" },
      { type: "circle", x: 60, y: this.y, radius: 10, color: "orange" },
    ];
  }
}
