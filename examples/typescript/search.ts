// Finds and loads a skill through `skilldb serve`, with the official MCP client.
//
//     npm install && npm start -- path/to/skills.db "my pods keep crashing"

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [db, query] = process.argv.slice(2);
const client = new Client({ name: "skilldb-example", version: "1.0.0" });
await client.connect(new StdioClientTransport({ command: "skilldb", args: ["serve", "--db", db] }));

async function call(name: string, input: Record<string, unknown>): Promise<string> {
  const { content, isError } = await client.callTool({ name, arguments: input });
  const text = content.map((part) => (part.type === "text" ? part.text : "")).join("");
  if (isError) throw new Error(text);
  return text;
}

try {
  // An agent would hand `await client.listTools()` to its model, which then makes these calls.
  const answer: { fits: boolean; results: { id: string }[] } = JSON.parse(await call("search_skills", { query }));
  console.log(answer.fits ? await call("load_skill", { id: answer.results[0].id }) : "No skill fits.");
} finally {
  await client.close();
}
