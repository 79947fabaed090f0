import { createSocket } from "node:dgram";
import { once } from "node:events";
import { decode, encode, RECURSION_AVAILABLE, type StringAnswer, type TxtAnswer } from "dns-packet";

/** A resolver on a loopback UDP port, which knows only the records that a test gives it. */
export async function startResolver() {
  const records = new Map<string, { type: string; name: string; data: string }>();

  function answers(type: string, name: string): (StringAnswer | TxtAnswer)[] {
    const exact = records.get(`${type} ${name}`);
    if (exact) return [exact as StringAnswer | TxtAnswer];
    const alias = records.get(`CNAME ${name}`);
    return alias ? [alias as StringAnswer, ...answers(type, alias.data)] : [];
  }

  const socket = createSocket("udp4", (message, from) => {
    const { id, questions = [] } = decode(message);
    const found = questions.flatMap(({ type, name }) => answers(type, name.toLowerCase()));
    const reply = encode({ type: "response", id, flags: RECURSION_AVAILABLE, questions, answers: found });
    socket.send(reply, from.port, from.address);
  });
  await once(socket.bind(0, "127.0.0.1"), "listening");

  return {
    address: `127.0.0.1:${socket.address().port}`,
    set: (type: string, name: string, data: string) => void records.set(`${type} ${name}`, { type, name, data }),
    remove: (type: string, name: string) => void records.delete(`${type} ${name}`),
    stop: () => new Promise<void>((resolve) => socket.close(resolve)),
  };
}
