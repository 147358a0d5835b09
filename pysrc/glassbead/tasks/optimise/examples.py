"""Example objective functions that resemble real problems. Their constants are synthetic.

A checkpoint stores a checksum of the source, so any edit here invalidates saved searches of that example.
"""

TANK_SOURCE = '''\
import math

# Each default is a range: a pair is any number between the two,
# range() is whole numbers, and a list is a choice.
def cost(radius=(0.5, 3), wall=(2, 20), ribs=range(0, 9), metal=["steel", "aluminium"],
         paint=["grey", "green"]):
    """The price of a tank that holds 20 cubic metres and does not buckle."""
    height = 20 / (math.pi * radius**2)
    area = 2 * math.pi * radius * (radius + height)
    price, strength = {"steel": (9.0, 1.0), "aluminium": (7.5, 0.6)}[metal]
    needed = 5 * math.sqrt(radius * height / (1 + ribs)) / strength
    too_thin = max(0, needed - wall)
    return area * wall * price + ribs * radius * 180 + 5000 * too_thin**2
'''

OVEN_SOURCE = '''\
def cost(p=(0, 20), i=(0, 2), d=(0, 40)):
    """Tune a PID controller: how far a warming oven strays from 180 degrees."""
    element = oven = before = 20.0
    total = strayed = 0.0
    for second in range(300):
        error = 180 - oven
        wanted = p * error + i * total - d * (oven - before)
        power = min(max(wanted, 0), 100)
        if power == wanted:
            total += error
        before = oven
        element += (20 + 3 * power - element) / 15
        oven += (element - oven) / 40
        strayed += abs(error) * (3 if error < 0 else 1)  # too hot burns the cake
    return strayed / 300
'''

SHOP_SOURCE = '''\
import random

def cost(reorder_at=range(0, 121), order=range(10, 201),
         carrier=["post", "courier"]):
    """A shop's daily cost of stock. Demand is random, so the cost is noisy."""
    days, fee = {"post": (5, 20), "courier": (2, 45)}[carrier]
    stock, due, spent = 60, None, 0.0
    for day in range(120):
        if day == due:
            stock, due = stock + order, None
        demand = random.randint(0, 20)
        spent += 4 * max(0, demand - stock)  # sales lost
        stock = max(0, stock - demand)
        spent += 0.08 * stock  # shelf space
        if stock <= reorder_at and due is None:
            due, spent = day + days, spent + fee
    return spent / 120
'''

MAST_SOURCE = '''\
import math

VILLAGES = [(1, 8, 300), (2, 2, 500), (3, 3, 200), (8, 8, 450),
            (9, 6, 400), (7, 1, 650), (5, 6, 150)]  # east, north, people

def cost(east=(0, 10), north=(0, 10)):
    """The people whom a phone mast leaves without a signal. It has several dips."""
    unserved = 0
    for x, y, people in VILLAGES:
        signal = math.exp(-math.dist((east, north), (x, y)) ** 2 / 3)
        unserved += people * (1 - signal)
    return unserved
'''

IMAGE_SOURCE = """\
// Each range is text: 1..9 is whole numbers, 0.0..1.5 is any number between
// the two, and :log adds a log scale. An array of strings is a choice.
export const space = { small: "300..1000", medium: "600..2000", quality: "0.3..1.0" };

const SCREENS = [[360, 30], [420, 25], [780, 15], [1280, 20], [1920, 10]]; // width, visitors

// The kilobytes that a page's image costs in three sizes, plus a penalty for blur.
export function cost({ small, medium, quality }) {
  let total = 0;
  for (const [screen, visitors] of SCREENS) {
    const width = Math.min(...[small, medium, 2000].filter((size) => size >= screen));
    total += (visitors / 100) * (width ** 2 / 5000) * quality ** 2;
  }
  return total + 400 * (1 - quality) ** 2;
}
"""

COOKIE_RANGES = "sugar=50..250\nminutes=8..18\nfat=butter,oil"
COOKIE_TRIALS = """\
sugar,minutes,fat,score
150,13,oil,6
70,17,butter,3.5
230,9,butter,5
100,10,oil,4.5
200,16,oil,4
130,14,butter,7.5
180,12,butter,8
"""

EXAMPLE_SOURCES = {
    "Design a tank": TANK_SOURCE,
    "Tune an oven": OVEN_SOURCE,
    "Stock a shop": SHOP_SOURCE,
    "Place a mast": MAST_SOURCE,
    "Size images, in JavaScript": IMAGE_SOURCE,
}
