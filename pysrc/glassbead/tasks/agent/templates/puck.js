// Puck: push a sliding puck onto coins, for 200 steps. Each coin scores 1.
export class Game {
  actions = [[-1, 1], [-1, 1]]; // continuous: the push along x, and along y
  width = 400;
  height = 300;

  reset() {
    this.puck = { x: 200, y: 150, vx: 0, vy: 0 };
    this.time = 0;
    this.addCoin();
    return this.getObservation();
  }

  addCoin() {
    this.coin = { x: 30 + Math.random() * 340, y: 30 + Math.random() * 240 };
  }

  step([pushX, pushY]) {
    const { puck, coin } = this;
    puck.vx = 0.85 * puck.vx + 1.5 * pushX;
    puck.vy = 0.85 * puck.vy + 1.5 * pushY;
    puck.x = Math.min(386, Math.max(14, puck.x + puck.vx));
    puck.y = Math.min(286, Math.max(14, puck.y + puck.vy));
    const hasCoin = Math.hypot(coin.x - puck.x, coin.y - puck.y) < 30;
    if (hasCoin) this.addCoin();
    this.time += 1;
    return [this.getObservation(), hasCoin ? 1 : 0, this.time === 200];
  }

  getObservation() {
    const { puck, coin } = this;
    return [coin.x - puck.x, coin.y - puck.y, puck.vx, puck.vy];
  }

  draw() {
    return [
      { type: "circle", x: this.coin.x, y: this.coin.y, radius: 16, color: "yellow" },
      { type: "circle", x: this.puck.x, y: this.puck.y, radius: 14, color: "blue" },
    ];
  }
}
