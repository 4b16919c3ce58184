// A file and not an inline script, which the content security policy forbids.
import start from "./console.js";

start();
