// Writes a heap snapshot after each of some equal rounds of work: node shop.js FOLDER ROUNDS LEAKS
//
// Each round serves 1,000 requests. Of those, LEAKS leave a Receipt in a list for good. The cache
// holds the last 1,500 Quotes, so it is full in the second round. A Basket lasts until the next round.
'use strict';
const path = require('path'), v8 = require('v8');

const [folder, rounds, leaks] = [process.argv[2], Number(process.argv[3]), Number(process.argv[4])];

class Receipt {
  constructor(id) { this.id = id; this.lines = new Array(20).fill(id); }
}

class Quote {
  constructor(id) { this.id = id; this.terms = JSON.parse('{"currency": "pounds sterling, paid in advance"}'); }
}

class Basket {
  constructor(id) { this.items = [{product: `product ${id}`, count: 1}]; }
}

class Shop {
  recent = [];
  quotes = new Map();
  baskets = [];

  serve(id) {
    this.baskets.push(new Basket(id));
    this.quotes.set(id, new Quote(id));
    this.quotes.delete(id - 1500);
    if (id % 1000 < leaks) this.recent.push(new Receipt(id));
  }
}

globalThis.shop = new Shop();
for (let round = 0; round < rounds; round++) {
  shop.baskets = [];
  for (let id = 1000 * round; id < 1000 * (round + 1); id++) shop.serve(id);
  v8.writeHeapSnapshot(path.join(folder, `round-${round + 1}.heapsnapshot`));
}
