# Generated from the OpenAPI document by `make client`. Do not edit.
"""The shape of everything sent and received. At run time these are plain dicts."""

from typing import Any, Literal, NotRequired, TypedDict


class Author(TypedDict):
    credential_id: str
    subject_id: str


class AccessEntry(TypedDict):
    entry_id: str
    at_millis: int
    actor: Author
    action: Literal["read", "erase"]
    route: str
    workspace_ids: list[str]
    records: int
    reason: str | None


V1 = Literal[1]


class AccessLogReplyPage(TypedDict):
    entries: list[AccessEntry]
    next_cursor: str | None


class AccessLogReply(TypedDict):
    contract_version: V1
    company_id: str
    page: AccessLogReplyPage


class AccessLogRequest(TypedDict):
    contract_version: V1
    limit: NotRequired[int]
    cursor: NotRequired[str | None]


class GlobalAuthority(TypedDict):
    kind: Literal["global"]


class TenantAuthority(TypedDict):
    kind: Literal["tenant"]
    tenant_id: str


class AccountEvent(TypedDict):
    revision: int
    action: Literal["login_account_created", "login_password_changed", "login_account_disabled"]
    actor_id: str
    at_millis: int


class Account(TypedDict):
    id: str
    username: str
    authority: GlobalAuthority | TenantAuthority
    credential_id: str
    revision: int
    disabled_at_millis: int | None
    history: list[AccountEvent]


class AccountDirectoryPage(TypedDict):
    items: list[Account]
    next_cursor: str | None


class AccountDirectory(TypedDict):
    contract_version: V1
    page: AccountDirectoryPage


class AccountReply(TypedDict):
    contract_version: V1
    account: Account


Action = Literal["created", "derived", "updated", "deleted"]


class RelationCursor(TypedDict):
    version: Literal[1]
    stream: Literal["typed_memory_relations"]
    journal_id: str
    sequence: int
    prefix_digest: str


class AdvanceOperation(TypedDict):
    type: Literal["advance"]
    cursor: RelationCursor


Visibility = Literal["private", "shared"]


class Scope(TypedDict):
    project_id: str
    mission_id: str | None
    agent_id: str
    visibility: Visibility


class CommandTrigger(TypedDict):
    kind: Literal["memory_command"]
    record_id: str
    revision: int
    action: Action


class RequestTrigger(TypedDict):
    kind: Literal["successful_resource_request"]


class Agent(TypedDict):
    agent_id: str
    registered_at_millis: int
    registered_by: Author
    first_scope: Scope
    private_subject_id: str | None
    trigger: CommandTrigger | RequestTrigger


class AgentCursor(TypedDict):
    version: Literal[1]
    company_id: str
    filter_digest: str
    after_agent_id: str


class AgentDirectoryPage(TypedDict):
    agents: list[Agent]
    next_after_agent_id: str | None


class AgentDirectory(TypedDict):
    contract_version: V1
    company_id: str
    page: AgentDirectoryPage


NullableAgentCursor = AgentCursor | None


class AgentQuery(TypedDict):
    text: NotRequired[str | None]
    limit: NotRequired[int]
    max_scanned_agents: NotRequired[int]
    cursor: NotRequired[NullableAgentCursor]


class Profile(TypedDict):
    schema_version: Literal[1]
    company_id: str
    agent_id: str
    revision: int
    display_name: str | None
    updated_at_millis: int
    updated_by: Author


class NamedAgent(TypedDict):
    agent_id: str
    registered_at_millis: int
    registered_by: Author
    first_scope: Scope
    private_subject_id: str | None
    trigger: CommandTrigger | RequestTrigger
    profile: Profile | None


class AgentQueryReplyPage(TypedDict):
    agents: list[NamedAgent]
    next_cursor: NullableAgentCursor
    scanned_agents: int
    observed_at_millis: int


class AgentQueryReply(TypedDict):
    contract_version: V1
    company_id: str
    page: AgentQueryReplyPage


class AgentQueryRequest(TypedDict):
    contract_version: V1
    query: AgentQuery


class AgentReply(TypedDict):
    contract_version: V1
    company_id: str
    agent: NamedAgent


class AgentRequest(TypedDict):
    contract_version: V1
    agent_id: str


class AllIds(TypedDict):
    mode: Literal["all"]


class AppointAdminRequest(TypedDict):
    contract_version: V1
    subject_id: str


class SourceRef(TypedDict):
    record_id: str
    revision: int


RelationKind = Literal["semantic_related", "same_entity", "temporal_before", "causal_claim", "supports", "contradicts"]


class ReportingModel(TypedDict):
    provider: str
    model: str
    revision: str


class Provenance(TypedDict):
    origin: Literal["model_inference", "tool_observation", "human_statement", "imported_assertion"]
    method: str
    method_revision: str
    evidence_ref: str
    model: NotRequired[ReportingModel | None]


class RelationInput(TypedDict):
    source: SourceRef
    target: SourceRef
    kind: RelationKind
    provenance: Provenance
    valid_from_millis: NotRequired[int | None]
    valid_until_millis: NotRequired[int | None]
    evidence_sources: NotRequired[list[SourceRef]]


class AssertRelation(TypedDict):
    type: Literal["assert"]
    relation: RelationInput


class Space(TypedDict):
    provider: str
    model: str
    revision: str
    dimensions: int


class EmbeddingReceipt(TypedDict):
    contract_version: V1
    idempotency_key: str
    record_id: str
    record_revision: int
    space: Space
    vector_digest: str
    author: Author
    committed_at_millis: int


class AttachReply(TypedDict):
    contract_version: V1
    receipt: EmbeddingReceipt


class ScopeInput(TypedDict):
    project_id: str
    mission_id: NotRequired[str | None]
    agent_id: str
    visibility: Visibility


Vector = list[float]


class AttachRequest(TypedDict):
    contract_version: V1
    scope: ScopeInput
    idempotency_key: str
    record_id: str
    record_revision: int
    space: Space
    vector: Vector


V2 = Literal[2]


class VerifiedCursor(TypedDict):
    version: V2
    journal_id: str
    generation: str
    sequence: int
    prefix_digest: str


NullableVerifiedCursor = VerifiedCursor | None


class Audit(TypedDict):
    active: bool
    baseline: NullableVerifiedCursor
    checked_after: NullableVerifiedCursor
    checked_through: NullableVerifiedCursor
    high_watermark: NullableVerifiedCursor
    links_checked: int
    complete: bool


class AuditReply(TypedDict):
    contract_version: V2
    scope: Scope
    audit: Audit


class CustomEpisodeType(TypedDict):
    Custom: str


EpisodeType = Literal["Conversation", "TaskExecution", "Observation", "Decision", "Error"] | CustomEpisodeType


class ContentInput(TypedDict):
    primary: str
    secondary: NotRequired[str | None]
    context: NotRequired[str | None]
    data: NotRequired[Any]
    embedding: NotRequired[list[float] | None]


class PayloadInput(TypedDict):
    episode_type: EpisodeType
    content: ContentInput
    event_time_millis: int
    valid_until_millis: NotRequired[int | None]
    tags: NotRequired[list[str]]
    metadata: NotRequired[dict[str, Any]]


class CreateOperation(TypedDict):
    type: Literal["create"]
    record: PayloadInput


class Derivation(TypedDict):
    sources: list[SourceRef]
    method: str
    method_revision: str
    evidence_ref: str


class DeriveOperation(TypedDict):
    type: Literal["derive"]
    record: PayloadInput
    derivation: Derivation


class UpdateOperation(TypedDict):
    type: Literal["update"]
    record_id: str
    expected_revision: int
    record: PayloadInput


class DeleteOperation(TypedDict):
    type: Literal["delete"]
    record_id: str
    expected_revision: int


Operation = CreateOperation | DeriveOperation | UpdateOperation | DeleteOperation


class BatchCommand(TypedDict):
    idempotency_key: str
    operation: Operation


class Content(TypedDict):
    primary: str
    secondary: str | None
    context: str | None
    data: Any
    embedding: list[float] | None


class Payload(TypedDict):
    episode_type: EpisodeType
    content: Content
    event_time_millis: int
    valid_until_millis: int | None
    tags: list[str]
    metadata: dict[str, Any]


Disposition = Literal["approved", "rejected", "unreviewed"]


class Review(TypedDict):
    disposition: Disposition
    evidence_ref: str
    author: Author
    reviewed_at_millis: int


class MemoryRecord(TypedDict):
    schema_version: Literal[1]
    record_id: str
    revision: int
    created_at_millis: int
    modified_at_millis: int
    author: Author
    payload: Payload | None
    review: NotRequired[Review]
    derivation: NotRequired[Derivation]


class BatchReadEntry(TypedDict):
    record_id: str
    record: MemoryRecord | None


class DependencyWork(TypedDict):
    records_examined: int
    bytes_examined: int


class BatchReadReplyBatch(TypedDict):
    evaluated_at_millis: int
    entries: list[BatchReadEntry]
    record_bytes: int
    dependency_work: DependencyWork


class BatchReadReply(TypedDict):
    contract_version: V1
    scope: Scope
    batch: BatchReadReplyBatch


class BatchReadRequest(TypedDict):
    contract_version: V1
    scope: ScopeInput
    record_ids: list[str]


class Receipt(TypedDict):
    contract_version: V1
    idempotency_key: str
    record_id: str
    revision: int
    action: Action
    committed_at_millis: int
    author: Author


class BatchReply(TypedDict):
    contract_version: V1
    receipts: list[Receipt]


class BatchRequest(TypedDict):
    contract_version: V1
    scope: ScopeInput
    commands: list[BatchCommand]


Capability = Literal[
    "memory_read",
    "memory_write",
    "memory_review",
    "memory_checkpoint",
    "procedure_propose",
    "procedure_evaluate",
    "experience_read",
    "experience_write",
    "experience_report",
    "tool_read",
    "tool_develop",
    "tool_report",
    "tool_admin",
    "learning_metadata_read",
    "policy_admin",
    "credential_admin",
]


class ChangePageChangesItem(TypedDict):
    cursor: dict[str, Any]
    change: dict[str, Any]


class ChangePage(TypedDict):
    active: bool
    baseline: dict[str, Any] | None
    changes: list[ChangePageChangesItem]
    next_cursor: dict[str, Any] | None
    high_watermark: dict[str, Any] | None
    complete: bool


class Checkpoint(TypedDict):
    schema_version: int
    consumer_id: str
    revision: int
    cursor: dict[str, Any]
    author: Author
    updated_at_millis: int
    checkpoint_digest: str


class CommandReply(TypedDict):
    contract_version: V1
    receipt: Receipt


class CommandRequest(TypedDict):
    contract_version: V1
    scope: ScopeInput
    idempotency_key: str
    operation: Operation


class Workspace(TypedDict):
    workspace_id: str
    company_id: str
    scope: Scope
    private_subject_id: str | None


class EligibilityFailure(TypedDict):
    record_id: str
    expected_revision: int | None
    actual_revision: int | None
    reason: Literal[
        "deleted",
        "expired",
        "rejected",
        "source_missing",
        "source_revision_changed",
        "dependency_cycle",
        "depth_limit",
        "node_limit",
    ]


class Eligibility(TypedDict):
    record_id: str
    revision: int
    eligible: bool
    evaluated_at_millis: int
    first_failure: EligibilityFailure | None
    dependencies_checked: int
    max_depth_examined: int
    all_dependencies_checked: bool
    dependency_work: DependencyWork


class CompanyEntry(TypedDict):
    workspace: Workspace
    record: MemoryRecord
    eligibility: Eligibility


StopReason = Literal["exhausted", "record_limit", "scan_limit", "byte_limit"]


class CompanyQueryReplyPage(TypedDict):
    entries: list[CompanyEntry]
    next_cursor: str | None
    stop_reason: StopReason
    evaluated_at_millis: int
    scanned_records: int
    record_bytes: int
    dependency_work: DependencyWork


class CompanyQueryReply(TypedDict):
    contract_version: V1
    company_id: str
    page: CompanyQueryReplyPage


class WorkspaceSelection(TypedDict):
    workspace_id: NotRequired[str | None]
    project_id: NotRequired[str | None]
    agent_id: NotRequired[str | None]
    visibility: NotRequired[Visibility | None]
    private_subject_id: NotRequired[str | None]


View = Literal["retained", "current"]
EpisodeTypeFilter = EpisodeType | None


class OrderedQuery(TypedDict):
    order: NotRequired[Literal["created_desc", "created_asc"]]
    limit: NotRequired[int]
    scan_limit: NotRequired[int]
    cursor: NotRequired[str | None]
    text_contains: NotRequired[str | None]
    tag: NotRequired[str | None]
    episode_type: NotRequired[EpisodeTypeFilter]


class CompanyQueryRequest(TypedDict):
    contract_version: V1
    selection: NotRequired[WorkspaceSelection]
    view: NotRequired[View]
    query: OrderedQuery


class RelationInputFieldProvenance(TypedDict):
    origin: Literal["model_inference", "tool_observation", "human_statement", "imported_assertion"]
    method: str
    method_revision: str
    evidence_ref: str
    model: ReportingModel | None


class RelationInputField(TypedDict):
    source: SourceRef
    target: SourceRef
    kind: RelationKind
    provenance: RelationInputFieldProvenance
    valid_from_millis: int | None
    valid_until_millis: int | None
    evidence_sources: NotRequired[list[SourceRef]]


class Relation(TypedDict):
    schema_version: Literal[1]
    relation_id: str
    revision: int
    input: RelationInputField
    reported_by: Author
    created_at_millis: int
    modified_at_millis: int
    state: Literal["active", "retired"]
    review: Review | None


class RelationEligibility(TypedDict):
    eligible: bool
    reason: Literal[
        "eligible",
        "retired",
        "rejected",
        "not_yet_valid",
        "expired",
        "endpoint_unavailable",
        "endpoint_revision_changed",
        "evidence_unavailable",
    ]
    evaluated_at_millis: int
    endpoint: SourceRef | None
    dependency_work: DependencyWork
    evidence_failure: NotRequired[EligibilityFailure]


class RelationInspection(TypedDict):
    relation: Relation
    eligibility: RelationEligibility


class CompanyRelationInspectionReply(TypedDict):
    contract_version: V1
    company_id: str
    workspace: Workspace
    inspection: RelationInspection


class CompanyRelationRequest(TypedDict):
    contract_version: V1
    workspace_id: str
    relation_id: str


RelationAction = Literal["asserted", "retired", "restored", "reviewed"]


class RelationReceipt(TypedDict):
    contract_version: V1
    idempotency_key: str
    relation_id: str
    revision: int
    action: RelationAction
    author: Author
    committed_at_millis: int
    evidence_ref: str
    relation_digest: str
    command_digest: str
    receipt_digest: str


class RelationHistory(TypedDict):
    relation: Relation
    receipt: RelationReceipt


class CompanyRelationRevisionReply(TypedDict):
    contract_version: V1
    company_id: str
    workspace: Workspace
    history: RelationHistory


class CompanyRelationRevisionRequest(TypedDict):
    contract_version: V1
    workspace_id: str
    relation_id: str
    revision: int


Direction = Literal["outgoing", "incoming", "both"]
RelationKinds = list[RelationKind]


class GraphRoot(TypedDict):
    record_id: str
    status: Literal["included", "unavailable", "not_examined"]


class GraphNode(TypedDict):
    record: MemoryRecord
    depth: int


class TypedCoverage(TypedDict):
    complete: bool
    stop_reasons: list[Literal["depth_limit", "node_limit", "edge_limit", "scan_limit"]]
    records_examined: int
    record_bytes: int
    adjacency_entries_examined: int
    relations_examined: int
    relation_bytes: int
    dependency_work: DependencyWork


class TypedGraph(TypedDict):
    traversal_version: Literal["typed_relations_v1"]
    evaluated_at_millis: int
    direction: Direction
    relation_kinds: RelationKinds
    max_depth: int
    node_limit: int
    edge_limit: int
    scan_limit: int
    roots: list[GraphRoot]
    nodes: list[GraphNode]
    edges: list[Relation]
    coverage: TypedCoverage


class CompanyTypedGraphReply(TypedDict):
    contract_version: V1
    company_id: str
    workspace: Workspace
    graph: TypedGraph


RootRecordIds = list[str]


class TypedGraphQuery(TypedDict):
    root_record_ids: RootRecordIds
    direction: NotRequired[Direction]
    relation_kinds: NotRequired[RelationKinds]
    max_depth: NotRequired[int]
    node_limit: NotRequired[int]
    edge_limit: NotRequired[int]
    scan_limit: NotRequired[int]


class CompanyTypedGraphRequest(TypedDict):
    contract_version: V1
    workspace_id: str
    query: TypedGraphQuery


ConsumerKind = Literal["memory_v1", "memory_v2", "relations_v1"]


class ConsumerRef(TypedDict):
    kind: ConsumerKind
    scope: Scope
    private_subject_id: str | None
    subject_id: str
    consumer_id: str


class ConsumerEntry(TypedDict):
    consumer: ConsumerRef
    revision: int
    sequence: int
    updated_at_millis: int


class DiscoveryCursor(TypedDict):
    version: Literal[1]
    company_id: str
    filter_digest: str
    position: str


NullableDiscoveryCursor = DiscoveryCursor | None


class ConsumerPage(TypedDict):
    entries: list[ConsumerEntry]
    next_cursor: NullableDiscoveryCursor
    stop_reason: Literal["exhausted", "entry_limit", "scan_limit", "byte_limit"]
    scanned_records: int
    scanned_record_bytes: int
    observed_at_millis: int


class ConsumerQuery(TypedDict):
    kind: ConsumerKind
    text: NotRequired[str | None]
    limit: NotRequired[int]
    max_scanned_records: NotRequired[int]
    cursor: NotRequired[NullableDiscoveryCursor]


class ConsumerQueryReply(TypedDict):
    contract_version: V1
    company_id: str
    page: ConsumerPage


class ConsumerQueryRequest(TypedDict):
    contract_version: V1
    query: ConsumerQuery


class LegacyCursor(TypedDict):
    journal_id: str
    sequence: int


class LegacyCheckpoint(TypedDict):
    schema_version: Literal[1]
    consumer_id: str
    revision: int
    cursor: LegacyCursor
    author: Author
    updated_at_millis: int
    checkpoint_digest: str


NullableLegacyCursor = LegacyCursor | None


class LegacyObservation(TypedDict):
    checkpoint: LegacyCheckpoint
    high_watermark: NullableLegacyCursor
    position_in_range: bool
    sequence_distance_estimate: int | None


class LegacyDetails(TypedDict):
    kind: Literal["memory_v1"]
    observation: LegacyObservation


class MemoryCheckpoint(TypedDict):
    schema_version: Literal[2]
    consumer_id: str
    revision: int
    cursor: VerifiedCursor
    author: Author
    updated_at_millis: int
    checkpoint_digest: str


class MemoryDiagnostics(TypedDict):
    consumer_id: str
    active: bool
    baseline: NullableVerifiedCursor
    high_watermark: NullableVerifiedCursor
    checkpoint: MemoryCheckpoint | None
    checkpoint_status: Literal["missing", "compatible", "history_incompatible"]
    pending_positions: int | None
    witness_status: Literal["not_provided", "compatible", "history_incompatible"]
    checkpoint_relative_to_witness: Literal["before", "equal", "after", None]


class MemoryDetails(TypedDict):
    kind: Literal["memory_v2"]
    observation: MemoryDiagnostics


NullableRelationCursor = RelationCursor | None


class RelationCheckpoint(TypedDict):
    schema_version: Literal[1]
    consumer_id: str
    revision: int
    cursor: RelationCursor
    author: Author
    updated_at_millis: int
    checkpoint_digest: str


class RelationDiagnostics(TypedDict):
    consumer_id: str
    active: bool
    baseline: NullableRelationCursor
    high_watermark: NullableRelationCursor
    checkpoint: RelationCheckpoint | None
    checkpoint_status: Literal["missing", "compatible", "history_incompatible"]
    pending_positions: int | None
    witness_status: Literal["not_provided", "compatible", "history_incompatible"]
    checkpoint_relative_to_witness: Literal["before", "equal", "after", None]


class RelationDetails(TypedDict):
    kind: Literal["relations_v1"]
    observation: RelationDiagnostics


class ConsumerReadReply(TypedDict):
    contract_version: V1
    company_id: str
    consumer: ConsumerRef
    details: LegacyDetails | MemoryDetails | RelationDetails


class ConsumerRefInput(TypedDict):
    kind: ConsumerKind
    scope: ScopeInput
    private_subject_id: NotRequired[str | None]
    subject_id: str
    consumer_id: str


class MemoryWitness(TypedDict):
    kind: Literal["memory_v2"]
    cursor: VerifiedCursor


class RelationWitness(TypedDict):
    kind: Literal["relations_v1"]
    cursor: RelationCursor


class ConsumerReadRequest(TypedDict):
    contract_version: V1
    consumer: ConsumerRefInput
    witness: NotRequired[MemoryWitness | RelationWitness | None]


class ConsumerRequest(TypedDict):
    contract_version: V1
    scope: ScopeInput
    consumer_id: str


class CreateAccountRequest(TypedDict):
    contract_version: V1
    username: str
    password: str
    credential_id: str


class OnlyIds(TypedDict):
    mode: Literal["only"]
    ids: list[str]


IdSelector = AllIds | OnlyIds


class ScopePolicy(TypedDict):
    version: Literal["company_scopes_v1"]
    projects: IdSelector
    agents: IdSelector
    missions: IdSelector
    allow_unassigned_mission: bool
    visibilities: list[Visibility]


class CredentialSpec(TypedDict):
    subject_id: str
    capabilities: list[Capability]
    grants: list[Scope]
    scope_policy: NotRequired[ScopePolicy]
    expires_at_millis: int | None


class ScopeAuthority(TypedDict):
    grants: list[Scope]
    scope_policy: NotRequired[ScopePolicy]


class CredentialEventScopeAuthorityChange(TypedDict):
    previous: ScopeAuthority
    current: ScopeAuthority


class CredentialEvent(TypedDict):
    revision: int
    action: Literal[
        "bootstrapped",
        "issued",
        "tenant_registered_by_global_authority",
        "admin_issued_by_global_authority",
        "rotated",
        "revoked",
        "scope_authority_changed",
    ]
    actor_id: str
    at_millis: int
    scope_authority_change: NotRequired[CredentialEventScopeAuthorityChange]


class Credential(TypedDict):
    id: str
    tenant_id: str
    spec: CredentialSpec
    revision: int
    revoked_at_millis: int | None
    history: list[CredentialEvent]


class CredentialDirectoryPage(TypedDict):
    items: list[Credential]
    next_cursor: str | None


class CredentialDirectory(TypedDict):
    contract_version: V1
    page: CredentialDirectoryPage


class CredentialReply(TypedDict):
    contract_version: V1
    credential: Credential


class CredentialSecretReply(TypedDict):
    contract_version: V1
    credential: Credential
    secret: str


class CredentialSpecInput(TypedDict):
    subject_id: str
    capabilities: list[Capability]
    grants: list[ScopeInput]
    scope_policy: NotRequired[ScopePolicy | None]
    expires_at_millis: NotRequired[int | None]


class Diagnostics(TypedDict):
    consumer_id: str
    active: bool
    baseline: dict[str, Any] | None
    high_watermark: dict[str, Any] | None
    checkpoint: dict[str, Any] | None
    checkpoint_status: Literal["missing", "compatible", "history_incompatible"]
    pending_positions: int | None
    witness_status: Literal["not_provided", "compatible", "history_incompatible"]
    checkpoint_relative_to_witness: Literal["before", "equal", "after", None]


DigestWithRevision = dict[str, Any]


class EligibilityReply(TypedDict):
    contract_version: V1
    scope: Scope
    eligibility: Eligibility


class EraseReply(TypedDict):
    contract_version: V1
    company_id: str
    erased_records: int
    remaining_records: int


class SubjectErasure(TypedDict):
    private_subject_id: str


class WorkspaceErasure(TypedDict):
    workspace_id: str
    record_ids: NotRequired[list[str] | None]


class EraseRequest(TypedDict):
    contract_version: V1
    selection: SubjectErasure | WorkspaceErasure
    reason: str
    dry_run: NotRequired[bool]


ErrorCode = Literal[
    "invalid_request",
    "unsupported_contract_version",
    "embedding_dimension_limit",
    "retrieval_scan_limit",
    "unauthorized",
    "invalid_login",
    "forbidden",
    "not_found",
    "record_not_found",
    "review_not_found",
    "tenant_not_found",
    "checkpoint_not_found",
    "recovery_not_found",
    "method_not_allowed",
    "revision_conflict",
    "idempotency_conflict",
    "journal_history_conflict",
    "checkpoint_regression",
    "login_rate_limited",
    "internal_error",
    "storage_inconsistency",
    "retrieval_busy",
    "login_busy",
]


class ErrorBodyError(TypedDict):
    code: ErrorCode
    message: str


class ErrorBody(TypedDict):
    contract_version: V1
    error: ErrorBodyError


class EvidenceEdge(TypedDict):
    source: SourceRef
    target: SourceRef
    relation: Literal["derived_from"]


class EvidenceGraphCoverage(TypedDict):
    complete: bool
    stop_reasons: list[Literal["depth_limit", "node_limit"]]
    records_examined: int
    record_bytes: int
    dependency_work: DependencyWork


class EvidenceGraph(TypedDict):
    traversal_version: Literal["derived_ancestry_v1"]
    evaluated_at_millis: int
    max_depth: int
    node_limit: int
    roots: list[GraphRoot]
    nodes: list[GraphNode]
    edges: list[EvidenceEdge]
    coverage: EvidenceGraphCoverage


GlobalCapability = Literal["tenant_create", "tenant_inspect", "tenant_admin", "global_credential_admin"]


class GlobalSpec(TypedDict):
    subject_id: str
    capabilities: list[GlobalCapability]
    expires_at_millis: int | None


class GlobalCredentialEvent(TypedDict):
    revision: int
    action: Literal["bootstrapped", "issued", "rotated", "revoked", "recovered_by_local_operator"]
    actor_id: str
    at_millis: int


class GlobalCredential(TypedDict):
    id: str
    is_master: bool
    spec: GlobalSpec
    revision: int
    revoked_at_millis: int | None
    history: list[GlobalCredentialEvent]


class GlobalCredentialDirectoryPage(TypedDict):
    items: list[GlobalCredential]
    next_cursor: str | None


class GlobalCredentialDirectory(TypedDict):
    contract_version: V1
    page: GlobalCredentialDirectoryPage


class GlobalCredentialReply(TypedDict):
    contract_version: V1
    credential: GlobalCredential


class GlobalCredentialSecretReply(TypedDict):
    contract_version: V1
    credential: GlobalCredential
    secret: str


class GlobalLoginRequest(TypedDict):
    contract_version: V1
    username: str
    password: str


class GlobalSpecInput(TypedDict):
    subject_id: str
    capabilities: list[GlobalCapability]
    expires_at_millis: NotRequired[int | None]


GrantsOrPolicy = dict[str, Any]


class GraphQuery(TypedDict):
    root_record_ids: RootRecordIds
    max_depth: NotRequired[int]
    node_limit: NotRequired[int]


class GraphReply(TypedDict):
    contract_version: V1
    scope: Scope
    graph: EvidenceGraph


class GraphRequest(TypedDict):
    contract_version: V1
    scope: ScopeInput
    query: GraphQuery


class Health(TypedDict):
    contract_version: V1
    status: Literal["healthy"]
    version: str


class HybridChannel(TypedDict):
    rank: int
    score: float
    contribution: float


class HybridHit(TypedDict):
    record: MemoryRecord
    score: float
    lexical: HybridChannel | None
    semantic: HybridChannel | None
    embedding: EmbeddingReceipt | None


HybridVersion = Literal["weighted_rrf_v1", "weighted_rrf_v2"]


class RankingProfile(TypedDict):
    version: HybridVersion
    method: Literal["weighted_rrf"]
    lexical_version: Literal["bm25_v1"]
    semantic_version: Literal["cosine_exact_v1"]
    candidate_limit: Literal[100]
    lexical_weight: float
    semantic_weight: float
    rank_constant: int
    experimental: Literal[True]


class HybridPage(TypedDict):
    hits: list[HybridHit]
    ranking: RankingProfile
    rank_constant: Literal[60, 2]
    next_after: str | None
    scanned_records: int
    scanned_bytes: int
    corpus_records: int
    embedded_records: int
    embedding_coverage: Literal["empty_corpus", "missing", "complete", "partial"]
    lexical_matches: int
    semantic_matches: int
    lexical_candidates: int
    semantic_candidates: int
    candidates_truncated: bool
    dependency_work: DependencyWork
    exhaustive: bool


class HybridQuery(TypedDict):
    scan_bytes_limit: NotRequired[int]
    space: Space
    vector: Vector
    text: str
    ranking_version: HybridVersion
    min_score: NotRequired[float]
    limit: int
    scan_limit: NotRequired[int]
    after: NotRequired[str | None]
    episode_type: NotRequired[EpisodeTypeFilter]
    tag: NotRequired[str | None]


class SearchTiming(TypedDict):
    retrieval_micros: int


class HybridReply(TypedDict):
    contract_version: V1
    scope: Scope
    mode: Literal["hybrid"]
    ranking_version: HybridVersion
    page: HybridPage
    timing: SearchTiming


class HybridRequest(TypedDict):
    contract_version: V1
    scope: ScopeInput
    mode: Literal["hybrid"]
    query: HybridQuery


class IdOrderFilter(TypedDict):
    limit: int
    scan_limit: NotRequired[int]
    after: NotRequired[str | None]
    text_contains: NotRequired[str | None]
    tag: NotRequired[str | None]
    episode_type: NotRequired[EpisodeTypeFilter]


class InventoryEntry(TypedDict):
    record: MemoryRecord
    eligibility: Eligibility


class InventoryFilter(TypedDict):
    limit: NotRequired[int]
    scan_limit: NotRequired[int]
    after: NotRequired[str | None]
    view: NotRequired[View]
    text_contains: NotRequired[str | None]
    tag: NotRequired[str | None]
    episode_type: NotRequired[EpisodeTypeFilter]


class InventoryGraphReply(TypedDict):
    contract_version: V1
    company_id: str
    workspace: Workspace
    graph: EvidenceGraph


class InventoryGraphRequest(TypedDict):
    contract_version: V1
    workspace_id: str
    query: GraphQuery


class InventoryQueryReplyPage(TypedDict):
    entries: list[InventoryEntry]
    next_after: str | None
    stop_reason: StopReason
    evaluated_at_millis: int
    scanned_records: int
    record_bytes: int
    dependency_work: DependencyWork


class InventoryQueryReply(TypedDict):
    contract_version: V1
    company_id: str
    workspace: Workspace
    page: InventoryQueryReplyPage


class InventoryQueryRequest(TypedDict):
    contract_version: V1
    workspace_id: str
    filter: InventoryFilter


class InventoryReadReply(TypedDict):
    contract_version: V1
    company_id: str
    workspace: Workspace
    entry: InventoryEntry
    record_bytes: int


class InventoryReadRequest(TypedDict):
    contract_version: V1
    workspace_id: str
    record_id: str


class IssueCredentialRequest(TypedDict):
    contract_version: V1
    spec: CredentialSpecInput


class IssueGlobalCredentialRequest(TypedDict):
    contract_version: V1
    spec: GlobalSpecInput


class LegacyChangesQuery(TypedDict):
    after: NotRequired[NullableLegacyCursor]
    through: NotRequired[NullableLegacyCursor]
    limit: int


class MemoryChange(TypedDict):
    schema_version: Literal[1]
    cursor: LegacyCursor
    kind: Literal["created", "derived", "updated", "deleted", "reviewed", "embedding_attached"]
    record_id: str
    record_revision: int
    author: Author
    committed_at_millis: int
    change_digest: str


class LegacyPage(TypedDict):
    changes: list[MemoryChange]
    next_cursor: NullableLegacyCursor
    high_watermark: NullableLegacyCursor
    complete: bool


class LegacyChangesReply(TypedDict):
    contract_version: V1
    scope: Scope
    page: LegacyPage


class LegacyChangesRequest(TypedDict):
    contract_version: V1
    scope: ScopeInput
    query: LegacyChangesQuery


class LegacyCheckpointReply(TypedDict):
    contract_version: V1
    scope: Scope
    checkpoint: LegacyCheckpoint


class LegacyCommit(TypedDict):
    contract_version: V1
    idempotency_key: str
    consumer_id: str
    expected_revision: int
    cursor: LegacyCursor


class LegacyCommitReceipt(TypedDict):
    contract_version: V1
    idempotency_key: str
    checkpoint: LegacyCheckpoint
    receipt_digest: str


class LegacyCommitReply(TypedDict):
    contract_version: V1
    receipt: LegacyCommitReceipt


class LegacyCommitRequest(TypedDict):
    scope: ScopeInput
    command: LegacyCommit


class LexicalHit(TypedDict):
    record: MemoryRecord
    score: float


class LexicalPage(TypedDict):
    hits: list[LexicalHit]
    next_after: str | None
    scanned_records: int
    scanned_bytes: int
    corpus_records: int
    matched_records: int
    dependency_work: DependencyWork
    exhaustive: bool


class LexicalQuery(TypedDict):
    scan_bytes_limit: NotRequired[int]
    text: str
    limit: int
    scan_limit: NotRequired[int]
    after: NotRequired[str | None]
    episode_type: NotRequired[EpisodeTypeFilter]
    tag: NotRequired[str | None]


class LexicalReply(TypedDict):
    contract_version: V1
    scope: Scope
    mode: Literal["lexical"]
    ranking_version: Literal["bm25_v1"]
    page: LexicalPage
    timing: SearchTiming


class LexicalRequest(TypedDict):
    contract_version: V1
    scope: ScopeInput
    mode: Literal["lexical"]
    query: LexicalQuery


class LoginRequest(TypedDict):
    contract_version: V1
    tenant_id: str
    username: str
    password: str


class LogoutReply(TypedDict):
    contract_version: V1
    logged_out: Literal[True]


class MemoryActivationReply(TypedDict):
    contract_version: V2
    scope: Scope
    baseline: VerifiedCursor


class MemoryActivationRequest(TypedDict):
    contract_version: V2
    scope: ScopeInput


class MemoryChangePageChangesItem(TypedDict):
    cursor: VerifiedCursor
    change: MemoryChange


class MemoryChangePage(TypedDict):
    active: bool
    baseline: NullableVerifiedCursor
    changes: list[MemoryChangePageChangesItem]
    next_cursor: NullableVerifiedCursor
    high_watermark: NullableVerifiedCursor
    complete: bool


class MemoryChangesQuery(TypedDict):
    after: NotRequired[NullableVerifiedCursor]
    through: NotRequired[NullableVerifiedCursor]
    limit: int


class MemoryChangesReply(TypedDict):
    contract_version: V2
    scope: Scope
    page: MemoryChangePage


class MemoryChangesRequest(TypedDict):
    contract_version: V2
    scope: ScopeInput
    query: MemoryChangesQuery


class MemoryCheckpointReply(TypedDict):
    contract_version: V2
    scope: Scope
    checkpoint: MemoryCheckpoint


class MemoryCheckpointRequest(TypedDict):
    contract_version: V2
    scope: ScopeInput
    consumer_id: str


class MemoryCommit(TypedDict):
    contract_version: V2
    idempotency_key: str
    consumer_id: str
    expected_revision: int
    expected_checkpoint_digest: NotRequired[str | None]
    cursor: VerifiedCursor


class MemoryCommitReceipt(TypedDict):
    contract_version: V2
    idempotency_key: str
    checkpoint: MemoryCheckpoint
    receipt_digest: str


class MemoryCommitReply(TypedDict):
    contract_version: V2
    receipt: MemoryCommitReceipt


class MemoryCommitRequest(TypedDict):
    scope: ScopeInput
    command: MemoryCommit


class MemoryDiagnosisReply(TypedDict):
    contract_version: V2
    scope: Scope
    diagnostics: MemoryDiagnostics


class MemoryDiagnosisRequest(TypedDict):
    contract_version: V2
    scope: ScopeInput
    consumer_id: str
    witness: NotRequired[NullableVerifiedCursor]


class NotReadyError(TypedDict):
    code: Literal["not_ready"]
    message: str


class NotReady(TypedDict):
    contract_version: V1
    error: NotReadyError


class Registration(TypedDict):
    schema_version: Literal[1]
    tenant_id: str
    display_name: NotRequired[str]
    created_at_millis: int
    created_by: str
    initial_admin_id: str


NullableRegistration = Registration | None


class OrderedQueryReplyPage(TypedDict):
    records: list[MemoryRecord]
    next_cursor: str | None
    stop_reason: StopReason
    evaluated_at_millis: int
    scanned_records: int
    record_bytes: int
    dependency_work: DependencyWork


class OrderedQueryReply(TypedDict):
    contract_version: V1
    scope: Scope
    page: OrderedQueryReplyPage


class OrderedQueryRequest(TypedDict):
    contract_version: V1
    scope: ScopeInput
    query: OrderedQuery


class ProfileCommand(TypedDict):
    agent_id: str
    expected_revision: int
    display_name: str | None
    idempotency_key: str


class ProfileReceipt(TypedDict):
    command: ProfileCommand
    profile: Profile


class ProfileCommandReplyResult(TypedDict):
    receipt: ProfileReceipt
    replayed: bool


class ProfileCommandReply(TypedDict):
    contract_version: V1
    company_id: str
    result: ProfileCommandReplyResult


class ProfileCommandRequest(TypedDict):
    contract_version: V1
    command: ProfileCommand


class ProfileHistoryReplyPage(TypedDict):
    receipts: list[ProfileReceipt]
    next_after_revision: int | None
    current_revision: int


class ProfileHistoryReply(TypedDict):
    contract_version: V1
    company_id: str
    agent_id: str
    page: ProfileHistoryReplyPage


class ProfileHistoryRequest(TypedDict):
    contract_version: V1
    agent_id: str
    after_revision: NotRequired[int]
    limit: NotRequired[int]


class QueryReplyPage(TypedDict):
    records: list[MemoryRecord]
    next_after: str | None
    scanned_records: int
    dependency_work: DependencyWork


class QueryReply(TypedDict):
    contract_version: V1
    scope: Scope
    page: QueryReplyPage


class QueryRequest(TypedDict):
    contract_version: V1
    scope: ScopeInput
    filter: IdOrderFilter


class RankingCatalogComponentVersions(TypedDict):
    lexical: Literal["bm25_v1"]
    semantic: Literal["cosine_exact_v1"]


class RankingCatalogExecutionLimits(TypedDict):
    scope: Literal["server_instance"]
    max_embedding_dimensions: int
    max_scan_bytes: int
    max_concurrent_retrievals: int
    default_scan_bytes: Literal[8388608]
    vector_request_body_bytes: Literal[2097152]


class RankingCatalog(TypedDict):
    contract_version: V1
    component_versions: RankingCatalogComponentVersions
    hybrid_profiles: list[RankingProfile]
    execution_limits: RankingCatalogExecutionLimits


class ReadRecoveryRequest(TypedDict):
    contract_version: V2
    scope: ScopeInput
    consumer_id: str
    revision: int


class ReadReviewRequest(TypedDict):
    contract_version: V1
    scope: ScopeInput
    record_id: str
    revision: int


class Ready(TypedDict):
    contract_version: V1
    status: Literal["ready"]


class RecallEmbedding(TypedDict):
    model: str | None
    pending_records: int


class RecallHit(TypedDict):
    scope: Scope
    record: MemoryRecord
    score: float


class RecallQuery(TypedDict):
    text: str
    limit: NotRequired[int]
    tags: NotRequired[list[str]]
    episode_types: NotRequired[list[EpisodeType]]
    metadata: NotRequired[dict[str, str | float | bool]]
    event_time_from_millis: NotRequired[int | None]
    event_time_until_millis: NotRequired[int | None]
    approved_only: NotRequired[bool]


class RecallReply(TypedDict):
    contract_version: V1
    hits: list[RecallHit]
    evaluated_at_millis: int
    embedding: RecallEmbedding


class RecallRequest(TypedDict):
    contract_version: V1
    scopes: list[ScopeInput]
    query: RecallQuery


ReconcileNeedsCheckpoint = dict[str, Any]


class ReconcileOperation(TypedDict):
    type: Literal["reconcile"]
    cursor: RelationCursor
    evidence_ref: str


class RecordReply(TypedDict):
    contract_version: V1
    scope: Scope
    record: MemoryRecord


class RecordRequest(TypedDict):
    contract_version: V1
    scope: ScopeInput
    record_id: str


class Recovery(TypedDict):
    contract_version: V2
    idempotency_key: str
    consumer_id: str
    expected_revision: int
    expected_checkpoint_digest: str
    cursor: VerifiedCursor
    evidence_ref: str


class RecoveryReceipt(TypedDict):
    contract_version: V2
    idempotency_key: str
    previous: MemoryCheckpoint
    checkpoint: MemoryCheckpoint
    evidence_ref: str
    receipt_digest: str


class RecoveryReply(TypedDict):
    contract_version: V2
    receipt: RecoveryReceipt


class RecoveryRequest(TypedDict):
    scope: ScopeInput
    command: Recovery


class RegisterTenantReply(TypedDict):
    contract_version: V1
    tenant: Registration
    credential: Credential
    secret: str


class RegisterTenantRequest(TypedDict):
    contract_version: V1
    tenant_id: str
    subject_id: str
    display_name: NotRequired[str | None]


class RelationActivationReply(TypedDict):
    contract_version: V1
    scope: Scope
    baseline: RelationCursor


class RelationActivationRequest(TypedDict):
    contract_version: V1
    scope: ScopeInput


class RelationChange(TypedDict):
    schema_version: Literal[1]
    kind: RelationAction
    relation_id: str
    relation_revision: int
    source: SourceRef
    target: SourceRef
    relation_kind: RelationKind
    author: Author
    committed_at_millis: int
    relation_digest: str
    receipt_digest: str


class RelationChangePageChangesItem(TypedDict):
    cursor: RelationCursor
    change: RelationChange


class RelationChangePage(TypedDict):
    active: bool
    baseline: NullableRelationCursor
    changes: list[RelationChangePageChangesItem]
    next_cursor: NullableRelationCursor
    high_watermark: NullableRelationCursor
    complete: bool


class RelationChangesQuery(TypedDict):
    after: NotRequired[NullableRelationCursor]
    through: NotRequired[NullableRelationCursor]
    limit: int


class RelationChangesReply(TypedDict):
    contract_version: V1
    scope: Scope
    page: RelationChangePage


class RelationChangesRequest(TypedDict):
    contract_version: V1
    scope: ScopeInput
    query: RelationChangesQuery


class RelationCheckpointReceipt(TypedDict):
    contract_version: V1
    idempotency_key: str
    previous: RelationCheckpoint | None
    checkpoint: RelationCheckpoint
    reconciliation_evidence: str | None
    receipt_digest: str


class RelationCheckpointReply(TypedDict):
    contract_version: V1
    scope: Scope
    checkpoint: RelationCheckpoint


class RelationCheckpointRevisionReply(TypedDict):
    contract_version: V1
    scope: Scope
    receipt: RelationCheckpointReceipt


class RelationCheckpointRevisionRequest(TypedDict):
    contract_version: V1
    scope: ScopeInput
    consumer_id: str
    revision: int


class RelationCommandReply(TypedDict):
    contract_version: V1
    receipt: RelationReceipt


class RetireRelation(TypedDict):
    type: Literal["retire"]
    relation_id: str
    expected_revision: int
    evidence_ref: str


class RestoreRelation(TypedDict):
    type: Literal["restore"]
    relation_id: str
    expected_revision: int
    evidence_ref: str


class ReviewRelation(TypedDict):
    type: Literal["review"]
    relation_id: str
    expected_revision: int
    evidence_ref: str
    disposition: Disposition


RelationOperation = AssertRelation | RetireRelation | RestoreRelation | ReviewRelation


class RelationCommandRequest(TypedDict):
    contract_version: V1
    scope: ScopeInput
    idempotency_key: str
    operation: RelationOperation


class RelationCommit(TypedDict):
    contract_version: V1
    idempotency_key: str
    consumer_id: str
    expected_revision: int
    expected_checkpoint_digest: NotRequired[str | None]
    operation: AdvanceOperation | ReconcileOperation


class RelationCommitReply(TypedDict):
    contract_version: V1
    receipt: RelationCheckpointReceipt


class RelationCommitRequest(TypedDict):
    scope: ScopeInput
    command: RelationCommit


class RelationDiagnosisReply(TypedDict):
    contract_version: V1
    scope: Scope
    diagnostics: RelationDiagnostics


class RelationDiagnosisRequest(TypedDict):
    contract_version: V1
    scope: ScopeInput
    consumer_id: str
    witness: NotRequired[NullableRelationCursor]


class RelationInspectionReply(TypedDict):
    contract_version: V1
    scope: Scope
    inspection: RelationInspection


class RelationReply(TypedDict):
    contract_version: V1
    scope: Scope
    relation: Relation


class RelationRequest(TypedDict):
    contract_version: V1
    scope: ScopeInput
    relation_id: str


class RelationRevisionReply(TypedDict):
    contract_version: V1
    scope: Scope
    history: RelationHistory


class RelationRevisionRequest(TypedDict):
    contract_version: V1
    scope: ScopeInput
    relation_id: str
    revision: int


class ReviewCommand(TypedDict):
    contract_version: V1
    idempotency_key: str
    record_id: str
    expected_revision: int
    disposition: Disposition
    evidence_ref: str


class ReviewReceipt(TypedDict):
    contract_version: V1
    idempotency_key: str
    record_id: str
    revision: int
    review: Review
    receipt_digest: str


class ReviewReply(TypedDict):
    contract_version: V1
    receipt: ReviewReceipt


class ReviewRequest(TypedDict):
    scope: ScopeInput
    command: ReviewCommand


class ReviewStateReplyState(TypedDict):
    record_id: str
    revision: int
    review: Review | None
    deleted: bool
    expired: bool


class ReviewStateReply(TypedDict):
    contract_version: V1
    scope: Scope
    state: ReviewStateReplyState


class RevisionRequest(TypedDict):
    contract_version: V1
    expected_revision: int


class ScopeAuthorityInput(TypedDict):
    grants: list[ScopeInput]
    scope_policy: NotRequired[ScopePolicy | None]


class ScopeAuthorityRequest(TypedDict):
    contract_version: V1
    expected_revision: int
    authority: ScopeAuthorityInput


class SemanticHit(TypedDict):
    record: MemoryRecord
    score: float
    embedding: EmbeddingReceipt


class SemanticPage(TypedDict):
    hits: list[SemanticHit]
    next_after: str | None
    scanned_embeddings: int
    matched_records: int
    dependency_work: DependencyWork
    exhaustive: bool


class SemanticQuery(TypedDict):
    space: Space
    vector: Vector
    min_score: NotRequired[float]
    limit: int
    scan_limit: NotRequired[int]
    after: NotRequired[str | None]
    episode_type: NotRequired[EpisodeTypeFilter]
    tag: NotRequired[str | None]


class SemanticReply(TypedDict):
    contract_version: V1
    scope: Scope
    page: SemanticPage


class SemanticRequest(TypedDict):
    contract_version: V1
    scope: ScopeInput
    query: SemanticQuery


class Session(TypedDict):
    token: str
    token_type: Literal["Bearer"]
    expires_at_millis: int
    account: Account


class SessionReply(TypedDict):
    contract_version: V1
    session: Session


class SetPasswordRequest(TypedDict):
    contract_version: V1
    expected_revision: int
    password: str


class TenantEntry(TypedDict):
    tenant_id: str
    registration: NullableRegistration


class TenantDirectoryPage(TypedDict):
    items: list[TenantEntry]
    next_cursor: str | None


class TenantDirectory(TypedDict):
    contract_version: V1
    page: TenantDirectoryPage


class TenantReply(TypedDict):
    contract_version: V1
    tenant_id: str
    registration: NullableRegistration


class TypedGraphReply(TypedDict):
    contract_version: V1
    scope: Scope
    graph: TypedGraph


class TypedGraphRequest(TypedDict):
    contract_version: V1
    scope: ScopeInput
    query: TypedGraphQuery


class WorkspaceDirectoryPage(TypedDict):
    workspaces: list[Workspace]
    next_after_workspace_id: str | None


class WorkspaceDirectory(TypedDict):
    contract_version: V1
    company_id: str
    page: WorkspaceDirectoryPage
