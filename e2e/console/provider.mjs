// An OpenID provider on loopback, for single_sign_on.rs. It prints its issuer, and ends with its input.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { pathToFileURL } from "node:url";

const [library, callback, accountsFile] = process.argv.slice(2);
const { default: Provider } = await import(pathToFileURL(library));
const accounts = () => JSON.parse(readFileSync(accountsFile));

const server = createServer();
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
const issuer = `http://127.0.0.1:${server.address().port}`;

const provider = new Provider(issuer, {
  clients: [{ client_id: "almanac", client_secret: "a secret", redirect_uris: [callback] }],
  pkce: { required: () => true },
  claims: { email: ["email", "email_verified"], profile: ["name", "teams"] },
  features: { devInteractions: { enabled: false } },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts()[sub] }) }),
});

// Its sign-in page is a link for each account.
async function interact(request, response) {
  const accountId = new URL(request.url, issuer).searchParams.get("as");
  if (!accountId) {
    const links = Object.keys(accounts()).map((id) => `<a href="?as=${id}">${id}</a>`);
    response.setHeader("content-type", "text/html");
    return response.end(`<link rel="icon" href="data:,">${links.join(" ")}`);
  }
  const grant = new provider.Grant({ accountId, clientId: "almanac" });
  grant.addOIDCScope("openid email profile");
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

const serve = provider.callback();
server.on("request", (request, response) =>
  (request.url.startsWith("/interaction/") ? interact : serve)(request, response),
);
console.log(`issuer ${issuer}`);
process.stdin.on("end", () => process.exit()).resume();
