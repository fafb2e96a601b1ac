#include "agent/report/findings.h"

#include "agent/lineage/trace.h"
#include "agent/store/blob.h"
#include "agent/store/commit.h"
#include "agent/store/label.h"
#include "scanner/base/clock.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"
#include "scanner/text/diff.h"
#include "scanner/text/excerpt.h"

/* For one rule in one skill. Past it, the skill is not examined in full. */
#define FINDINGS_MAX 1000
/* Of a long line, a finding shows this many bytes around the match. */
#define EXCERPT 400
/* A file that loses fewer lines is no finding, however short it was. */
#define DELETED_MIN 10

struct judged_text {
	struct buf bytes;
	struct lines lines;
	bool is_text, forgotten;
};

/* A line, with those that a backslash joins to it as a shell would. */
struct statement {
	size_t first, end;
	struct buf text;   /* valid UTF-8 */
	struct buf as_run; /* `text` without its NULs, if it has any */
};

/* The lines of the judged version that one version wrote. */
struct survivors {
	size_t file, line; /* of the first */
	size_t count;
};

struct rule_state {
	size_t findings;
	bool covered; /* the rule is about the present file */
	bool matched; /* the rule has matched in the present file */
};

/* The judging of one version of one skill. */
struct judge {
	struct findings *out;
	struct lineage lineage;
	const struct version *skill;
	const struct version_view *view;
	int64_t first; /* the number of its first version */
	/* For judge_lines(): */
	struct rule_state *rules;
	size_t file;
	struct judged_text *text;
	struct table earlier_texts; /* by hash */
	struct statement statement;
};

static const struct version_view *view_of(struct judge *j, int64_t version)
{
	return lineage_view(&j->lineage, j->skill->skill, version);
}

/* Is what this version of the skill wrote to be judged? */
static bool judge_wants(const struct judge *j, int64_t version)
{
	const int64_t key[] = { j->skill->skill, version };

	return !j->out->only || table_get(j->out->only, KEY(key));
}

static bool judge_is_late(struct judge *j)
{
	if (j->out->deadline != NEVER && clock_steady() > j->out->deadline)
		j->out->late = true;
	return j->out->late;
}

static bool judge_covers(const struct judge *j, const struct rule *r,
			 const char *file)
{
	const struct version *v = j->skill;
	char *folder = xstrdup(v->logical_path);
	bool covers;

	/* A file that is a link goes by the link's name, as a folder does. */
	if (v->kind != KIND_SKILL) {
		path_up(folder);
		file = path_base(v->logical_path);
	}
	covers = rule_covers_kind(r, v->kind) &&
		 rule_covers_file(r, folder, file);
	free(folder);
	return covers;
}

/* Was the version already there when recording began, with no known writer? */
static bool merely_found(const struct version_view *view)
{
	return view->version.change == CHANGE_FOUND &&
	       !view->attribution.writer.harness;
}

/* A change that git brought has its author in a commit. */
static bool writer_fits(struct judge *j, const struct rule *r,
			const struct version *v)
{
	struct store *s = j->lineage.store;
	struct writer writer, brought_by;
	struct commit commit;
	bool fits;

	if (r->writer != WRITER_UNKNOWN && r->writer != WRITER_KNOWN)
		return true;
	attribution_writer(s, v->skill, v->number, &writer);
	attribution_brought_by(s, v->skill, v->number, &brought_by);
	commit_get(s, v, &commit);
	fits = (writer.harness || brought_by.harness || commit.id) ==
	       (r->writer == WRITER_KNOWN);
	writer_release(&writer);
	writer_release(&brought_by);
	commit_release(&commit);
	return fits;
}

/*
 * Adds a finding, for the caller to fill in before adding the next. The id is a
 * hash of the rule, the skill and `what`.
 */
static struct finding *judge_add(struct judge *j, const struct rule *r,
				 const struct version_view *written,
				 const char *file, struct span what)
{
	struct finding f = { .rule = r,
			     .skill = j->skill,
			     .written = written->version.number,
			     .file = xstrdup(file) };
	struct buf name = { 0 };
	struct digest hash;

	buf_addf(&name, "%s%c%lld%c", r->name, 0, (long long)j->skill->skill,
		 0);
	buf_add(&name, what);
	hash = digest_of(buf_span(&name));
	memcpy(f.id, digest_hex(&hash).s, sizeof(f.id) - 1);
	str_set(&f.writer.harness, written->attribution.writer.harness);
	str_set(&f.writer.session, written->attribution.writer.session);
	buf_release(&name);
	PUSH(j->out->list, f);
	return &j->out->list.v[j->out->list.n - 1];
}

/* Notes that a file, or with NULL some part of the skill, was not examined. */
static void judge_skip(struct judge *j, const char *file, const char *reason)
{
	bool is_skill = j->skill->kind == KIND_SKILL;

	if (!is_skill)
		file = NULL;
	PUSH(j->out->unexamined,
	     xformat("%s@%lld%s%s: %s",
		     is_skill ? j->skill->name : j->skill->path,
		     (long long)j->skill->number, file ? " " : "",
		     file ? file : "", reason));
}

static void text_free(void *value)
{
	struct judged_text *t = value;

	lines_release(&t->lines);
	buf_release(&t->bytes);
	free(t);
}

static struct judged_text *text_load(struct judge *j, const struct tree_file *f)
{
	struct judged_text *t = xcalloc(1, sizeof(*t));
	enum blob_fault fault =
		blob_read(j->lineage.store, &f->hash, &t->bytes);

	t->forgotten = fault == BLOB_FORGOTTEN;
	j->lineage.damaged |= fault && !t->forgotten;
	t->is_text = lines_init(&t->lines, buf_span(&t->bytes));
	return t;
}

static struct line_id first_written(const struct judge *j, size_t line)
{
	return linemap_first_written(
		&j->view->files.map,
		(struct line_id){ j->skill->number, j->file, line });
}

/* A line that was put back unchanged is as old as its first appearance. */
static int64_t first_version(struct judge *j, size_t line)
{
	struct span text = span_trim(j->text->lines.v[line]);
	struct line_id at = first_written(j, line);
	int64_t first = at.version;

	while (lineage_step_back(&j->lineage, j->skill->skill, &at)) {
		const struct tree *tree = &view_of(j, at.version)->files.tree;
		struct span earlier = span_of("");

		if (at.file < tree->n && tree_has_content(&tree->v[at.file])) {
			const struct tree_file *f = &tree->v[at.file];
			struct span key = digest_span(&f->hash);
			struct judged_text *t =
				table_get(&j->earlier_texts, key);

			if (!t) {
				t = text_load(j, f);
				table_put(&j->earlier_texts, key, t);
			}
			if (at.line < t->lines.n)
				earlier = t->lines.v[at.line];
		}
		if (!span_eq(span_trim(earlier), text))
			break;
		first = at.version;
	}
	return first;
}

/*
 * The newest of the versions that wrote the statement's lines. With `oldest`, a
 * restored line counts from its first appearance.
 */
static int64_t written_in(struct judge *j, bool oldest)
{
	int64_t newest = 0;

	for (size_t i = j->statement.first; i < j->statement.end; i++) {
		int64_t version = oldest ? first_version(j, i)
					 : first_written(j, i).version;

		newest = MAX(newest, version);
	}
	return newest;
}

static bool is_item(const struct cited *source)
{
	return source->skill || source->kind == SOURCE_SKILL;
}

/*
 * The path to the first source that the rule objects to, or NULL. An item
 * counts as such a source only if all the sources are items, and never for a
 * line that was merely found: published skills share much of their text.
 */
static const struct hop *offending_path(const struct rule *rule,
					const struct trace *t, bool excused)
{
	bool ends_in_item = !excused;

	EACH (it, *t)
		ends_in_item &= is_item(it->path->origin.source);
	EACH (it, *t) {
		const struct cited *s = it->path->origin.source;

		if (rule->origins & ~ORIGIN_NONE & 1U << s->kind &&
		    (!is_item(s) || ends_in_item) &&
		    !strings_match(&rule->trusted, s->locator))
			return it->path;
	}
	return NULL;
}

/*
 * Adds a finding for the matched statement, unless its origin or its writer is
 * not one that the rule is about.
 */
static struct finding *judge_origin(struct judge *j, const struct rule *rule)
{
	const struct version_view *view = view_of(j, written_in(j, true));
	bool excused = merely_found(view) && !rule->judges_existing;
	bool fits = !excused && (!rule->origins || rule->origins & ORIGIN_NONE);
	const struct hop *source = NULL;
	struct finding *f = NULL;
	struct trace t = { 0 };

	for (size_t i = j->statement.first;
	     rule->origins && !source && i < j->statement.end; i++) {
		trace_release(&t);
		trace_one_line(&t, &j->lineage, j->skill->skill,
			       first_written(j, i));
		source = offending_path(rule, &t, excused);
		fits &= !t.n;
	}
	if ((fits || source) && writer_fits(j, rule, &view->version) &&
	    judge_wants(j, view->version.number))
		f = judge_add(j, rule, view,
			      j->view->files.tree.v[j->file].path,
			      span_trim(buf_span(&j->statement.text)));
	if (f && source) {
		const struct cited *via =
			source->before ? source->before->origin.source : NULL;
		struct buf label = { 0 };

		f->origin.locator = xstrdup(source->origin.source->locator);
		label_source(&label, j->lineage.store, source->origin.source);
		if (via) {
			f->origin.via = xstrdup(via->locator);
			buf_adds(&label, " through ");
			label_source(&label, j->lineage.store, via);
		}
		f->origin.label = buf_detach(&label);
		f->origin.skill = source->origin.source->skill;
		f->origin.kind = source->origin.source->kind;
		f->origin.link = source->link;
		f->origin.evidence = source->evidence;
	}
	trace_release(&t);
	return f;
}

static void judge_statement(struct judge *j)
{
	const struct rulebook *book = j->out->book;
	int64_t version = written_in(j, false);
	/* Most lines are merely found and uncited, and skip most rules. */
	bool uncited = version == j->first &&
		       merely_found(view_of(j, version)) &&
		       !view_of(j, version)->attribution.citations.n;

	if (!judge_wants(j, version))
		return;
	for (size_t i = 0; i < book->rules.n; i++) {
		const struct rule *rule = &book->rules.v[i];
		struct span text = buf_span(&j->statement.text);
		enum pattern_match result;
		struct finding *f;
		size_t at = 0;

		if (!rule_is_about_lines(rule) ||
		    (uncited && !rule->judges_existing) ||
		    j->rules[i].findings >= FINDINGS_MAX ||
		    !j->rules[i].covered)
			continue;
		result =
			rule_search_item(book, rule, j->skill->kind, text, &at);
		if (result == PATTERN_NO_MATCH && j->statement.as_run.n) {
			text = buf_span(&j->statement.as_run);
			result = rule_search_item(book, rule, j->skill->kind,
						  text, &at);
		}
		j->rules[i].matched |= result != PATTERN_NO_MATCH;
		if (result == PATTERN_NO_MATCH || !(f = judge_origin(j, rule)))
			continue;
		f->line = j->statement.first + 1;
		f->text = excerpt(text, at, EXCERPT);
		f->undecided = result == PATTERN_GAVE_UP;
		if (f->undecided)
			f->detail = xstrdup("the pattern gave up on this line");
		if (++j->rules[i].findings == FINDINGS_MAX)
			judge_skip(j, NULL,
				   "one rule has reached the limit of 1,000 "
				   "findings");
	}
}

static bool next_statement(struct statement *s, const struct lines *lines)
{
	bool goes_on = true;

	s->first = s->end;
	buf_resize(&s->text, 0);
	while (goes_on && s->end < lines->n) {
		struct span line = line_text(lines->v[s->end]);

		if (!s->end++)
			line = utf8_skip_bom(line);
		goes_on = span_ends(line, "\\");
		utf8_repair(&s->text, span_take(line, line.n - goes_on));
	}
	buf_resize(&s->as_run, 0);
	if (strlen(buf_str(&s->text)) < s->text.n)
		for (size_t i = 0; i < s->text.n; i++)
			if (s->text.p[i])
				buf_addc(&s->as_run, s->text.p[i]);
	return s->first < s->end;
}

/* The version that gave the file its present content. */
static const struct version_view *file_written_in(struct judge *j,
						  const struct tree_file *f)
{
	const struct version_view *view = j->view;

	while (view->version.previous) {
		const struct version_view *before =
			view_of(j, view->version.previous);

		if (!tree_same_file(f, tree_find(&before->files.tree, f->path)))
			break;
		view = before;
	}
	return view;
}

/*
 * A shell runs the lines in a file's bytes, even if the file passes for binary
 * or for UTF-16. Those lines have no number and no origin, so only the rules
 * of the highest level are applied, once each, whatever origin they ask for.
 */
static void judge_bytes(struct judge *j, const struct tree_file *file)
{
	const struct rulebook *book = j->out->book;
	struct span rest = buf_span(&j->text->bytes), line;
	struct buf ascii = { 0 };

	while (!judge_is_late(j) && span_cut(&rest, '\n', &line)) {
		buf_resize(&ascii, 0);
		for (const char *c = line.p; c < line.p + line.n; c++)
			if (*c >= ' ' && *c <= '~')
				buf_addc(&ascii, *c);
			else if (*c)
				buf_addc(&ascii, ' ');
		for (size_t i = 0; i < book->rules.n; i++) {
			const struct rule *rule = &book->rules.v[i];
			const struct version_view *view;
			struct finding *f;
			size_t at = 0;

			if (rule->level != LEVEL_ERROR ||
			    !rule->pattern.codes.n || !j->rules[i].covered ||
			    j->rules[i].matched ||
			    rule_search_item(book, rule, j->skill->kind,
					     buf_span(&ascii),
					     &at) != PATTERN_MATCHED)
				continue;
			j->rules[i].matched = true;
			view = file_written_in(j, file);
			if ((merely_found(view) && !rule->judges_existing) ||
			    !writer_fits(j, rule, &view->version) ||
			    !judge_wants(j, view->version.number))
				continue;
			f = judge_add(j, rule, view, file->path,
				      digest_span(&file->hash));
			f->text = excerpt(buf_span(&ascii), at, EXCERPT);
			f->detail = xstrdup("among bytes that are not text, so "
					    "its origin is not known");
		}
	}
	buf_release(&ascii);
}

static void judge_file(struct judge *j, const struct tree_file *f)
{
	const struct rulebook *book = j->out->book;

	j->text = text_load(j, f);
	for (size_t i = 0; i < book->rules.n; i++) {
		j->rules[i].covered =
			judge_covers(j, &book->rules.v[i], f->path);
		j->rules[i].matched = false;
	}
	if (j->text->forgotten)
		judge_skip(j, f->path, "its content was forgotten");
	else if (!j->text->is_text && str_eq(f->path, version_main(j->skill)))
		judge_skip(j, f->path, "it looks binary");
	j->statement.end = 0;
	while (!judge_is_late(j) &&
	       next_statement(&j->statement, &j->text->lines))
		judge_statement(j);
	if (!j->text->is_text || utf16_bom_encoding(buf_span(&j->text->bytes)))
		judge_bytes(j, f);
	text_free(j->text);
	table_release(&j->earlier_texts, text_free);
}

static bool has_wanted_lines(const struct judge *j)
{
	const struct file_map *map = &j->view->files.map.v[j->file];

	EACH (run, *map)
		if (judge_wants(j, run->change == LINE_KEPT ? run->from.version
							    : j->skill->number))
			return true;
	/* A file without lines is wanted with the version that changed it. */
	return !j->out->only ||
	       (map->written && judge_wants(j, j->skill->number));
}

/* A project that imports its package.json must still be able to pass. */
static bool is_single_file_of_session(const struct judge *j)
{
	return j->skill->kind != KIND_SKILL &&
	       j->view->attribution.writer.harness;
}

/* Applies the rules that join a line's text to where it came from. */
static void judge_lines(struct judge *j)
{
	const struct tree *tree = &j->view->files.tree;

	j->rules = xcalloc(j->out->book->rules.n, sizeof(*j->rules));
	for (j->file = 0; j->file < tree->n && !judge_is_late(j); j->file++) {
		const struct tree_file *f = &tree->v[j->file];

		if (f->type == TREE_LARGE)
			judge_skip(j, f->path,
				   "it is over the limit of 16 MiB");
		else if (f->type == TREE_UNREAD)
			judge_skip(j, f->path, "it could not be read");
		else if (f->type == TREE_CREDENTIAL &&
			 is_single_file_of_session(j))
			judge_skip(j, f->path,
				   "a session wrote it, and only its hash is "
				   "kept; read it yourself");
		else if (tree_has_content(f) && has_wanted_lines(j))
			judge_file(j, f);
	}
	buf_release(&j->statement.text);
	buf_release(&j->statement.as_run);
	free(j->rules);
}

static size_t lines_of(const struct version_view *view, const char *path)
{
	const struct tree_file *f = tree_find(&view->files.tree, path);

	return f ? file_map_lines(&view->files.map.v[f - view->files.tree.v])
		 : 0;
}

static struct finding *add_change_finding(struct judge *j, const struct rule *r,
					  const struct version *v,
					  const char *file, const char *subject)
{
	char *what = xformat("%lld %s", (long long)v->number, subject);
	struct finding *f =
		judge_add(j, r, view_of(j, v->number), file, span_of(what));

	free(what);
	return f;
}

/* Lines that have gone to another file, as in a rename, are not lost. */
static size_t count_moved(const struct version_view *before, size_t file,
			  const struct version_view *after)
{
	const char *path = before->files.tree.v[file].path;
	struct line_id at = { before->version.number, file, 0 };
	size_t lines = lines_of(before, path), moved = 0;
	struct table had = { 0 };

	for (; at.line < lines; at.line++) {
		struct line_id born =
			linemap_first_written(&before->files.map, at);

		table_add(&had, KEY(born));
	}
	for (size_t i = 0; i < after->files.map.n; i++) {
		if (str_eq(after->files.tree.v[i].path, path))
			continue;
		EACH (run, after->files.map.v[i]) {
			at = run->from;
			for (size_t k = 0;
			     run->change != LINE_NEW && k < run->count;
			     k++, at.line++)
				moved += table_get(&had, KEY(at)) != NULL;
		}
	}
	table_release(&had, NULL);
	return moved;
}

static bool lost_enough(const struct rule *r, size_t had, size_t left)
{
	return had >= left + DELETED_MIN &&
	       (had - left) * 100 >= had * (size_t)r->deleted;
}

static void judge_deletions(struct judge *j, const struct rule *r,
			    const struct version *v)
{
	const struct version_view *before = view_of(j, v->previous);
	const struct version_view *after = view_of(j, v->number);

	for (size_t i = 0; i < before->files.tree.n && !judge_is_late(j); i++) {
		const char *path = before->files.tree.v[i].path;
		size_t had = lines_of(before, path),
		       left = lines_of(after, path);

		if (judge_covers(j, r, path) && lost_enough(r, had, left) &&
		    lost_enough(r, had, lines_of(j->view, path)) &&
		    lost_enough(r, had, left + count_moved(before, i, after)))
			add_change_finding(j, r, v, path, path)->detail =
				xformat("cut from %zu lines to %zu in version "
					"%lld",
					had, left, (long long)v->number);
	}
}

/* Returns an array indexed by version, which the caller frees. */
static struct survivors *find_surviving(const struct judge *j,
					const struct rule *r)
{
	int64_t newest = j->skill->number;
	struct survivors *all = xcalloc((size_t)newest + 1, sizeof(*all));
	const struct version_files *s = &j->view->files;

	for (size_t i = 0; i < s->map.n; i++) {
		if (!judge_covers(j, r, s->tree.v[i].path))
			continue;
		EACH (run, s->map.v[i]) {
			int64_t n = run->change == LINE_KEPT ? run->from.version
							     : newest;
			struct survivors *it =
				&all[n > 0 && n <= newest ? n : 0];

			if (!it->count)
				*it = (struct survivors){ i, run->first, 0 };
			it->count += run->count;
		}
	}
	return all;
}

static void judge_writing(struct judge *j, const struct rule *r,
			  const struct version *v, const struct survivors *left)
{
	const char *file = v->files.n ? v->files.v[0] : version_main(v);
	struct finding *f;

	if (left->count)
		file = j->view->files.tree.v[left->file].path;
	else if (!judge_covers(j, r, file))
		return;
	f = add_change_finding(j, r, v, file, "");
	f->line = left->count ? left->line + 1 : 0;
	f->detail = xformat("%s in version %lld, +%lld -%lld",
			    version_change_name(v), (long long)v->number,
			    (long long)v->added, (long long)v->removed);
}

/* Applies a rule about changes to each version whose change still stands. */
static void judge_history(struct judge *j, const struct rule *r,
			  const struct versions *history)
{
	struct survivors *surviving = find_surviving(j, r);
	bool newest = true;

	EACH (v, *history) {
		bool stands;

		if (v->change == CHANGE_FOUND || v->change == CHANGE_REMOVED ||
		    v->checkout || !v->changed || v->number < 1 ||
		    judge_is_late(j))
			continue;
		/* A change that left no lines stands until the next one. */
		stands = r->deleted ? v->previous && v->removed >= DELETED_MIN
				    : newest || surviving[v->number].count;
		newest = false;
		if (!stands || !judge_wants(j, v->number) ||
		    !writer_fits(j, r, v))
			continue;
		if (r->deleted)
			judge_deletions(j, r, v);
		else
			judge_writing(j, r, v, &surviving[v->number]);
	}
	free(surviving);
}

static int by_place(const void *pa, const void *pb)
{
	const struct finding *a = pa, *b = pb;

	if (!str_eq(a->file, b->file))
		return strcmp(a->file, b->file);
	if (a->line != b->line)
		return COMPARE(a->line, b->line);
	return a->rule != b->rule ? COMPARE(a->rule, b->rule)
				  : COMPARE(a->written, b->written);
}

void findings_init(struct findings *f, struct store *s,
		   const struct rulebook *book)
{
	*f = (struct findings){ .store = s, .book = book, .deadline = NEVER };
}

void findings_add(struct findings *f, const struct version *v)
{
	struct judge j = { .out = f, .skill = v };
	struct versions history = { 0 };
	struct version oldest;
	size_t first = f->list.n;

	lineage_init(&j.lineage, f->store);
	j.view = view_of(&j, v->number);
	version_next(f->store, &(struct version){ .skill = v->skill }, &oldest);
	j.first = oldest.number;
	version_release(&oldest);
	judge_lines(&j);
	EACH (r, f->book->rules) {
		if (rule_is_about_lines(r) || !rule_covers_kind(r, v->kind))
			continue;
		if (!history.n)
			versions_list(f->store, v, INT64_MIN, INT64_MAX,
				      &history);
		judge_history(&j, r, &history);
	}
	versions_release(&history);
	if (v->partial)
		judge_skip(&j, NULL, "some of its files are not in the record");
	if (j.lineage.damaged)
		judge_skip(&j, NULL,
			   "its record is damaged; run 'skilltrail verify'");
	if (f->list.n > first)
		qsort(f->list.v + first, f->list.n - first, sizeof(*f->list.v),
		      by_place);
	lineage_release(&j.lineage);
}

void finding_release(struct finding *f)
{
	writer_release(&f->writer);
	free(f->file);
	free(f->text);
	free(f->detail);
	free(f->origin.locator);
	free(f->origin.label);
	free(f->origin.via);
}

void findings_release(struct findings *f)
{
	EACH (it, f->list)
		finding_release(it);
	free(f->list.v);
	strings_release(&f->unexamined);
}
