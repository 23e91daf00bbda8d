// Writes a real heap snapshot of about a given size: node heap.js MEGABYTES FILE...
// Each further file is written after 2,000 more orders.
//
// The heap is a shop's: orders in a map, each with a customer that others share, plain
// objects, strings, a closure, a WeakMap, and one linked list through all the orders.
'use strict';
const v8 = require('v8');

const megabytes = Number(process.argv[2]), [file, ...later] = process.argv.slice(3);
if (!(megabytes > 0) || !file) {
  console.error('usage: node heap.js MEGABYTES FILE...');
  process.exit(2);
}

// What Node 20 writes for an empty program, and for each order.
const EMPTY_BYTES = 4e6, ORDER_BYTES = 810;

class Customer {
  constructor(id) { this.name = `customer ${id}`; this.orders = []; }
}

class Order {
  constructor(id, customer, previous) {
    this.customer = customer;
    this.previous = previous;
    this.lines = [{product: `product ${id}`, price: id + 0.5}, {discount: id % 7, customer}];
    this.cancel = () => id;
  }
}

class Shop {
  customers = [];
  orders = new Map();
  notes = new WeakMap();
  newest = null;

  sell(id) {
    if (id % 10 === 0) this.customers.push(new Customer(id));
    const customer = this.customers[(id * 7919) % this.customers.length];
    this.newest = new Order(id, customer, this.newest);
    customer.orders.push(this.newest);
    this.orders.set(id, this.newest);
    if (id % 100 === 0) this.notes.set(this.newest, {text: `note ${id}`});
  }
}

globalThis.shop = new Shop();
const orders = Math.max(1000, (megabytes * 1e6 - EMPTY_BYTES) / ORDER_BYTES);
let id = 0;
while (id < orders) shop.sell(id++);
v8.writeHeapSnapshot(file);
for (const next of later) {
  for (const end = id + 2000; id < end;) shop.sell(id++);
  v8.writeHeapSnapshot(next);
}
