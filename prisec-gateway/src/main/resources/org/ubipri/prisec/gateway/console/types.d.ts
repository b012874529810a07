// What the admin API sends. /api/v1/openapi.json is the reference.

export type Identity = { name: string; role: "admin" | "read-only" };
export type Client = "grants" | "stock" | "dtls" | "unheard";

export type Device = {
  id: string;
  level: string;
  environment: string;
  source: string;
  levelUnderBlock: string | null;
  expiresAt: string | null;
  minKeyBits: number | null;
  acceptKeyBits: number | null;
  noChallenge: boolean;
  owner: string | null;
  groups: string[];
  profile: string | null;
  ciphers: string[];
  cipher: string | null;
  senderId: string | null;
  ownKeys: { bits: number; recipientId: string | null; idContext: string | null; pskIdentity: string | null } | null;
  credentials: "exported" | "not-exported" | "unsafe";
  lastSeen: string | null;
};

export type SecrecyUse = "unknown" | "yes" | "no" | "stopped";
export type Listed = { device: Device; client: Client; cipher: string | null; forwardSecrecy: SecrecyUse };
export type Found = {
  items: Listed[];
  matches: number;
  skipped: number;
  previous: string | null;
  next: string | null;
};

export type AuditEvent = {
  id: number;
  time: string;
  kind: "admin" | "decision" | "refusal";
  actor: string;
  device: string | null;
  detail: string;
};
export type Events = { items: AuditEvent[]; next: string | null };

export type Command = {
  id: string;
  device: string;
  state: "queued" | "delivered" | "confirmed" | "failed" | "expired" | "cancelled";
  expiresAt: string;
  endedAt: string | null;
  method: string | null;
  path: string | null;
  payload: string | null;
  payloadBase64: string | null;
  result: string | null;
  resultBase64: string | null;
  resultCode: string | null;
  reason: string | null;
};

export type Diagnosis = {
  device: Device;
  findings: string[];
  activity: { address: string | null };
  forwardSecrecy: SecrecyUse;
  routes: string[];
};

export type Cost = { amount: number; text: string; origin: string; backend: string; extrapolated: boolean };
export type Candidate = { cipher: string; cost: Cost | null; exclusion: string | null };
export type Decision = {
  cipher: string;
  reason: string;
  level: string;
  environment: string;
  minKeyBits: number;
  policy: string;
  profile: string | null;
  profileReason: string;
  objective: string;
  messageBytes: number;
  notes: string[];
  candidates: Candidate[];
};
export type Explanation = {
  client: Client;
  cipher: string | null;
  reason: string;
  offeredAt: string | null;
  listener: string | null;
  decision: Decision | null;
};

export type Curve = { cipher: string; points: { bytes: number; cost: Cost }[] };
export type Cell = { level: string; environment: string; minKeyBits: number; cipher: string | null };
export type Answer = { decision: Decision | null; reason: string; curves: Curve[]; elsewhere: Cell[] };
export type Choices = {
  profiles: { id: string; description: string }[];
  ciphers: string[];
  policies: string[];
};

export type Policy = { name: string; definition: string; appliedBy: string | null; appliedAt: string | null };
export type Affected = {
  count: number;
  assumed: number;
  changes: { from: string | null; to: string | null; count: number }[];
  first: { id: string; client: Client; from: string | null; to: string | null; reason: string }[];
};
export type Preview = {
  current: string;
  proposed: string;
  devices: number;
  lockedOut: Affected;
  moved: Affected;
  admitted: Affected;
  unchanged: number;
  blocked: number;
  byException: number;
};

export type Replica = {
  name: string;
  status: "serving" | "failing" | "silent" | "stopped";
  startedAt: string;
  seenAt: string;
  listeners: string[];
  policy: string;
  problems: string[];
  requests: Record<string, number>;
  refusals: Record<string, number>;
};
export type Queue = {
  route: string;
  waiting: number;
  setAside: number;
  bytes: number;
  maxBytes: number | null;
  oldest: string | null;
  problem: string | null;
};
export type SetAside = { id: number; route: string; device: string; receivedAt: string; cause: string };
export type Exceptions = { acceptKeyBits: number; noChallenge: number };
export type Readiness = { policy: string; devices: number; warnings: string[] };

/** What a page is given. `signal` aborts when the operator leaves it. */
export type Visit = { identity: Identity; query: URLSearchParams; signal: AbortSignal };
