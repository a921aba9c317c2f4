// OpenAI's Agents SDK in a browser. Your back end gets the token from
// POST /v1/users/USER/realtime/client_secrets, and EARMARK_ALLOWED_ORIGINS names this page's origin.
import { OpenAIRealtimeWebRTC, RealtimeAgent, RealtimeSession } from "@openai/agents-realtime";

export async function call(token) {
  const baseUrl = "http://127.0.0.1:8765/v1/realtime/calls";
  const transport = new OpenAIRealtimeWebRTC({ baseUrl });
  const session = new RealtimeSession(new RealtimeAgent({ name: "Earmark" }), { transport });
  await session.connect({ apiKey: token });
  return session;
}
