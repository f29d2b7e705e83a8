// Keys and receipt codes, as in records/values/keys.py. Plain HTTP has neither randomUUID nor SHA-256.

export function newKey() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @param {string} key */
export function receipt(key) {
  let digest = 0xcbf29ce484222325n;
  for (const byte of new TextEncoder().encode(key)) {
    digest = BigInt.asUintN(64, (digest ^ BigInt(byte)) * 0x100000001b3n);
  }
  let code = "";
  for (let shift = 59n; shift > 23n; shift -= 5n) {
    code += "0123456789ABCDEFGHJKMNPQRSTVWXYZ"[Number((digest >> shift) & 31n)];
  }
  return `${code.slice(0, 4)}-${code.slice(4)}`;
}
