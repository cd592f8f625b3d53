// A LangGraph.js application. Usage: node app.mjs SCHEMA COMMAND NAME..., with POSTGRES_URI set.
import { Embeddings } from "@langchain/core/embeddings";
import { Annotation, Command, DeltaChannel, START, StateGraph, interrupt } from "@langchain/langgraph";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import { PostgresStore } from "@langchain/langgraph-checkpoint-postgres/store";

class Lengths extends Embeddings {
  async embedQuery(text) { return [text.length, 1, 2]; }
  async embedDocuments(texts) { return texts.map((text) => [text.length, 1, 2]); }
}

const [schema, command, ...names] = process.argv.slice(2);
const uri = process.env.POSTGRES_URI;
const checkpointer = PostgresSaver.fromConnString(uri, { schema });
const store = PostgresStore.fromConnString(uri, {
  schema,
  ttl: JSON.parse(process.env.STORE_TTL ?? "{}"),
  index: process.env.VECTORS ? { dims: 3, embed: new Lengths({}), fields: ["text"] } : undefined,
});
await checkpointer.setup();
await store.setup();

const State = Annotation.Root({
  log: process.env.DELTA
    ? () => new DeltaChannel((log, writes) => log.concat(...writes), { snapshotFrequency: 5 })
    : Annotation({ reducer: (a, b) => a.concat(b), default: () => [] }),
  profile: Annotation(),
});
const counter = (options) => new StateGraph(State)
  .addNode("count", (state) => ({ log: [`knows ${state.log?.length}`] }))
  .addEdge(START, "count")
  .compile(options);
const subgraphs = process.env.SUBGRAPHS ? [counter({ checkpointer: true }), counter({})] : [];
const ask = async (subgraph) => (await subgraph.invoke({ log: [] })).log.at(-1);
const graph = new StateGraph(State)
  .addNode("reply", async (state) => ({
    log: [process.env.ASK ? interrupt("question") : "hello", ...(await Promise.all(subgraphs.map(ask)))],
    ...(state.profile ? {} : { profile: "gold" }),
  }))
  .addEdge(START, "reply")
  .compile({ checkpointer });

let result = null;
for (const name of names) {
  if (command === "fork-each") {
    const states = [];
    for await (const state of graph.getStateHistory({ configurable: { thread_id: name } })) states.push(state);
    for (const { config, values, next } of states) {
      result = { ...result, [config.configurable.checkpoint_id]: [values, next, await graph.invoke(null, config)] };
    }
    continue;
  }
  const from = command === "late" ? { checkpoint_id: "removed" } : {};
  result = await graph
    .invoke(command === "resume" ? new Command({ resume: "yes" }) : { log: ["hi"] }, { configurable: { thread_id: name, ...from } })
    .catch((error) => error.message);
  await store.put(["user", "notes"], name, { text: name });
}
console.log(JSON.stringify(result));
await checkpointer.end();
await store.stop();
