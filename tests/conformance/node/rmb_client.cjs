// Calls a node with ThreeFold's own client, and prints what came of each attempt as one JSON object.
//
// Usage: node rmb_client.cjs CHAIN_URL RELAY_URL NODE_TWIN, with MNEMONIC in the environment.

const { once } = require("node:events");
const { Keyring } = require("@polkadot/api");
const { Client } = require("@threefold/rmb_direct_client");

const [chainUrl, relayUrl, nodeTwin] = process.argv.slice(2);

// The client writes its relay's address into the twin, where only a bare host is legal, and it strips only
// `wss://`. So it is told the host in that form, and dials the real address.
class LoopbackClient extends Client {
  constructor(keyType) {
    super(chainUrl, `wss://${new URL(relayUrl).hostname}`, process.env.MNEMONIC, "conformance", keyType, 1);
  }

  updateUrl() {
    return super.updateUrl().replace(this.relayUrl, relayUrl);
  }

  async call(command, payload, minutes = 1) {
    try {
      return { reply: await this.read(await this.send(command, JSON.stringify(payload), Number(nodeTwin), minutes)) };
    } catch (error) {
      return { error: error.message };
    }
  }

  async connectAgain() {
    this.createConnection();
    return once(this.con, "open").then(() => "open", (error) => error.message);
  }
}

async function attempts(keyType) {
  const client = new LoopbackClient(keyType);
  await client.connect();
  const [pong, version, missing] = await Promise.all([
    client.ping().then((uid) => client.read(uid)),
    client.call("zos.system.version", null),
    client.call("zos.deployment.get", { contract_id: 999999 }),
  ]);
  const rightToken = await client.connectAgain();
  client.signer = new Keyring({ type: keyType }).addFromSeed(new Uint8Array(32).fill(7));
  const wrongEnvelope = await client.call("zos.storage.pools", null, 1 / 20);
  const wrongToken = await client.connectAgain();
  return { twin: client.twin.id, ponged: Boolean(pong), version, missing, rightToken, wrongEnvelope, wrongToken };
}

async function main() {
  // The client's own remarks.
  console.log = console.debug = console.error;
  const [sr25519, ed25519] = await Promise.all(["sr25519", "ed25519"].map(attempts));
  process.stdout.write(JSON.stringify({ sr25519, ed25519 }), () => process.exit(0));
}

setTimeout(() => {
  console.error("the client did not finish in two minutes");
  process.exit(1);
}, 120_000);
main();
