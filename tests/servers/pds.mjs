// A PDS and its identity directory for tests: JWT_SECRET=… node pds.mjs PDS_PORT DIRECTORY_PORT
import { randomBytes } from "node:crypto";
import net from "node:net";

// Neither server takes an address to bind, and both would listen on every interface.
const listen = net.Server.prototype.listen;
net.Server.prototype.listen = function (port, ...rest) {
  return listen.call(this, port, "127.0.0.1", ...rest.filter((each) => typeof each === "function"));
};

const { PDS, envToCfg, envToSecrets } = await import("@atproto/pds");
const { Database, PlcServer } = (await import("@did-plc/server")).default;
const [port, directoryPort] = process.argv.slice(2).map(Number);
await PlcServer.create({ db: Database.mock(), port: directoryPort }).start();

const settings = {
  devMode: true,
  port,
  hostname: "localhost",
  dataDirectory: process.cwd(),
  blobstoreDiskLocation: `${process.cwd()}/blobs`,
  didPlcUrl: `http://127.0.0.1:${directoryPort}`,
  serviceHandleDomains: [".test"],
  inviteRequired: false,
  disableSsrfProtection: true,
  crawlers: [],
  // Every test logs in, so the limits hold only for a client that X-Forwarded-For names.
  rateLimitsEnabled: true,
  rateLimitBypassIps: ["127.0.0.1"],
  jwtSecret: process.env.JWT_SECRET,
  adminPassword: randomBytes(16).toString("hex"),
  plcRotationKeyK256PrivateKeyHex: randomBytes(32).toString("hex"),
};
await (await PDS.create(envToCfg(settings), envToSecrets(settings))).start();
