// The parts of the API's replies that the console reads. Only the type check loads this file.

type Child = Node | string | null | undefined | false | Child[];
type Tone = "good" | "warn" | "bad" | "plain";
type Page<Row> = { rows: Row[]; next: unknown };
type SignIn = { token: string; isKey: boolean; company: string; name: string; credentialId: string };

type Author = { credential_id: string; subject_id: string };
type Scope = { project_id: string; mission_id: string | null; agent_id: string; visibility: string };
type Workspace = { workspace_id: string; scope: Scope; private_subject_id: string | null };
type SourceRef = { record_id: string; revision: number };
type EpisodeType = string | { Custom: string };

type Payload = {
  episode_type: EpisodeType;
  content: { primary: string; secondary: string | null; context: string | null; data: unknown };
  event_time_millis: number;
  valid_until_millis: number | null;
  tags: string[];
  metadata: object;
};
type MemoryRecord = SourceRef & {
  created_at_millis: number;
  modified_at_millis: number;
  author: Author;
  payload: Payload | null;
  review?: { disposition: string; evidence_ref: string; author: Author; reviewed_at_millis: number };
  derivation?: { sources: SourceRef[]; method: string; method_revision: string; evidence_ref: string };
};
type Failure = { record_id: string; expected_revision: number | null; actual_revision: number | null; reason: string };
type Entry = { record: MemoryRecord; eligibility: { eligible: boolean; first_failure: Failure | null } };
type Relation = { input: { source: SourceRef; target: SourceRef; kind: string } };
type Graph<Edge> = { nodes: { record: MemoryRecord }[]; edges: Edge[]; coverage: { stop_reasons: string[] } };

type Agent = {
  agent_id: string;
  registered_at_millis: number;
  registered_by: Author;
  first_scope: Scope;
  trigger: { kind: string };
  profile: { revision: number; display_name: string | null } | null;
};

type Cursor = { sequence: number };
type Consumer = {
  kind: string;
  scope: Scope;
  private_subject_id: string | null;
  subject_id: string;
  consumer_id: string;
};
type ConsumerEntry = { consumer: Consumer; sequence: number; updated_at_millis: number };
type Observation = {
  checkpoint: { revision: number; cursor: Cursor; updated_at_millis: number };
  high_watermark: Cursor | null;
  checkpoint_status?: string;
  pending_positions?: number | null;
  sequence_distance_estimate?: number | null;
};
type Change = {
  kind: string;
  author: Author;
  committed_at_millis: number;
  cursor?: Cursor;
  record_id?: string;
  relation_id?: string;
};

type Selector = { mode: string; ids?: string[] };
type Key = {
  id: string;
  revision: number;
  revoked_at_millis: number | null;
  history: { at_millis: number }[];
  spec: {
    subject_id: string;
    capabilities: string[];
    grants: Scope[];
    scope_policy?: { projects: Selector; agents: Selector; visibilities: string[] };
    expires_at_millis: number | null;
  };
};
type Account = {
  id: string;
  username: string;
  credential_id: string;
  revision: number;
  disabled_at_millis: number | null;
  history: { at_millis: number }[];
};
type AccessEntry = {
  at_millis: number;
  actor: Author;
  action: string;
  route: string;
  workspace_ids: string[];
  records: number;
  reason: string | null;
};

interface JSON {
  rawJSON?(text: string): unknown;
  parse(text: string, reviver: (key: string, value: unknown, context: { source: string }) => unknown): any;
}
