// Loaded first: ends the program before it opens any connection but those in ALLOWED, a list of `host:port`.

const dgram = require("node:dgram");
const net = require("node:net");

const allowed = process.env.ALLOWED.split(" ");
const connect = net.Socket.prototype.connect;

// An exception could be caught by a library, and go unseen.
function stop(target) {
  console.error(`the fence stopped a connection to ${target}`);
  process.exit(3);
}

net.Socket.prototype.connect = function (...given) {
  const [options] = given.flat();
  const target = `${options.host}:${options.port}`;
  return allowed.includes(target) ? connect.apply(this, given) : stop(target);
};
dgram.createSocket = () => stop("a UDP port");
