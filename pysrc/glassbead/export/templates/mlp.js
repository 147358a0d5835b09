// The forward pass of a multilayer perceptron.

/**
 * Return the last layer's outputs. A layer has `biases`, and a row of `weights` for each input.
 * @param {{biases: number[], weights: number[][]}[]} layers
 * @param {ArrayLike<number>} inputs
 * @param {(value: number) => number} activation
 */
export function runNetwork(layers, inputs, activation) {
  let outputs = Array.from(inputs);
  layers.forEach(({ biases, weights }, layerIndex) => {
    const values = layerIndex ? outputs.map(activation) : outputs;
    outputs = biases.slice();
    values.forEach((value, inputIndex) => {
      if (!value) return;
      const row = weights[inputIndex];
      for (let unit = 0; unit < row.length; unit++) outputs[unit] += value * row[unit];
    });
  });
  return outputs;
}
