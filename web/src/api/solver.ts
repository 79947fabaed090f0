// A worker, so that the page stays alive. ALTCHA's own solver needs Web Crypto, which plain HTTP lacks.
import { sha256 } from "@noble/hashes/sha2.js";
import { hexToBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import type { Challenge } from "./challenge";

function search({ challenge, salt, maxNumber }: Challenge) {
  const wanted = hexToBytes(challenge);
  for (let number = 0; number <= maxNumber; number++) {
    if (sha256(utf8ToBytes(salt + number)).every((byte, index) => byte === wanted[index])) return number;
  }
  return null;
}

self.onmessage = ({ data }: MessageEvent<Challenge>) => self.postMessage(search(data));
