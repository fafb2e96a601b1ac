// For the type check alone: the page's own types, then what it reads of the
// server's answers.

type Child = Node | string | number | false | null | undefined | Child[];
type Params = Record<string, string | number | false | null | undefined>;

/** Neither `value` nor `error` is there until the server has answered. */
interface Answer<T> { value?: T; error?: string; time?: Date }

type Tone = 'good' | 'warn' | 'bad' | 'plain';

interface Fate { path: string; kind?: string; tone: Tone; text: string; error: string | null }
interface Route { view: string; params: Record<string, string | undefined> }
interface Page { title: string; body: Child }

interface Writer {
	harness: string | null;
	session: string | null;
	actor?: string;
	action?: string;
	recovered?: boolean;
	process?: { pid: number; name: string | null } | null;
}

interface Subject { skill: string; kind?: string; path: string; version: number }

interface Version extends Subject {
	time: string;
	change: string;
	previous: number;
	brought_by: Writer | null;
	git: { commit: string; author: string | null } | null;
	added: number;
	removed: number;
	writer: Writer;
	partial: boolean;
	seq: number;
	state?: string;
}

interface Log { versions: Version[]; next?: string }
interface Skills { skills: Version[] }
interface Diff extends Subject { against: Subject | null; diff: string }
interface Resolution extends Subject { state: string; reason: string; revocation?: number | null }

interface Gap { cause: string; path: string | null; detail: string; time?: string }

interface Status {
	watching: boolean;
	since: string | null;
	looked: string | null;
	backend: string | null;
	pid: number | null;
	home: string;
	entries: number;
	skills: number;
	other_items: number;
	versions: number;
	sessions: number;
	sources: number;
	gaps: number;
	history_read: number;
	backlog: number;
	uncovered: number;
	unreadable_lines: number;
	roots: { path: string; exists: boolean; skills: number }[];
	readers: { harness: string; transcripts: number; blind: boolean; transcript: string }[];
	recent_gaps: Gap[];
	notices: Gap[];
	key: { fault: string | null; replacements: number };
	revocations: {
		id: number; kind: string | null; source: string; ignore_case?: boolean; mode: string; time: string;
	}[];
	refused: Resolution[];
	unresolved: Resolution[];
	unfinished: { action: string; subject: string } | null;
}

interface Verdict {
	state: string;
	entries: number;
	reason: string;
	forgotten: number;
	keys_lost: number;
}

interface Grades { link: string; evidence: string }

interface Origin extends Grades {
	kind: string;
	locator: string;
	through?: { kind: string; locator: string } | null;
	via?: string | null;
}

interface Line { line: number; text: string; version: number; origins: Origin[] }
interface Limit { version: number; message: string }
interface Blame extends Subject { file: string; limits: Limit[]; lines: Line[] }
interface Files { files: { file: string }[] }
interface Trace { sources: (Origin & { lines: number; hops: number })[] }

interface Descendant extends Subject, Grades {
	holds: string;
	hops: number;
	removed: boolean;
	lines: number;
	ranges: { file: string; line: number; count: number }[];
}

/** A source, as the API takes it. */
interface Named { source?: string; containing?: string; ignore_case?: string }

interface Descent {
	source: { kind: string; label: string };
	descendants: Descendant[];
	blind: boolean;
	cause: string | null;
}

interface Vertex {
	id: number;
	kind: string;
	label: string;
	path: string | null;
	removed: boolean;
	once: boolean;
}

interface Edge extends Grades { from: number; to: number }
interface Graph { nodes: Vertex[]; edges: Edge[] }

interface Holding {
	kind: string;
	name: string;
	repository: string | null;
	paths: string[];
	work_tree?: string | null;
	source?: string | null;
	presumed?: boolean;
}

interface Exposure {
	harness: string;
	session: string;
	time: string;
	project: string | null;
	how: string;
	certainty: string;
	proven: boolean;
	skill: string | null;
	kind: string | null;
	path: string | null;
	version: number | null;
}

interface Preview {
	id: number | null;
	mode: string;
	source: { kind: string; label: string };
	share?: { holders: number; items: number; common: boolean } | null;
	skills: (Subject & { state: string; error: string | null })[];
	remaining: { path: string; reason: string }[];
	unseen: { path: string; reason: string }[];
	undecided: string[];
	elsewhere: Holding[];
	not_searched: { repository: string | null; reason: string }[];
	mentions: Subject[];
	exposed: Exposure[];
	session_history: { missing: string[] };
	changes: {
		path: string;
		error: string | null;
		notes: string[];
		warnings: { kind: string; path: string; text: string }[];
		actions: { do: string; path: string; to: string | null }[];
	}[];
	blind: boolean;
	cause: string | null;
}

interface FindingPlace extends Subject { file: string; line: number; stale: boolean }

interface Finding extends FindingPlace {
	id: string;
	rule: string;
	level: string;
	summary: string;
	provenance: string;
	copies: FindingPlace[];
	text: string | null;
	detail: string | null;
	origin: Origin | null;
}

interface Findings {
	findings: Finding[];
	skills: number;
	other_items: number;
	acknowledged: number;
	unexamined: string[];
}

interface Offer { name: string; file: string; offered: boolean; reason: string | null }

interface Ruling {
	name: string;
	file: string;
	line: number;
	verdict: string;
	reason: string | null;
	fix: string | null;
	compare: string | null;
}

interface Harness {
	harness: string;
	blind: boolean;
	cause: string | null;
	unreadable: string[];
	skills: Offer[];
	routes: Ruling[];
	notes: { kind: string; text: string }[];
}

interface Reach { directory: string; harnesses: Harness[] }
