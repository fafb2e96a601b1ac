#include "agent/report/judge.h"

#include "scanner/base/clock.h"
#include "scanner/base/path.h"

const struct version_view *judge_view(struct judge *j, int64_t version)
{
	return lineage_view(&j->lineage, j->skill->skill, version);
}

bool judge_is_late(struct judge *j)
{
	if (j->out->deadline != NEVER && clock_steady() > j->out->deadline)
		j->out->late = true;
	return j->out->late;
}

bool judge_covers(const struct judge *j, const struct rule *r, const char *file)
{
	const struct version *v = j->skill;

	/* A file that is a link goes by the link's name, as a folder does. */
	if (v->kind != KIND_SKILL)
		file = path_base(v->logical_path);
	return rule_covers_kind(r, v->kind) &&
	       rule_covers_file(r, j->search.folder, file);
}

/* A change that git brought has its author in a commit. */
bool judge_writer_fits(struct judge *j, const struct rule *r,
		       const struct version *v)
{
	struct store *s = j->out->store;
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

void judge_skip(struct judge *j, const char *file, const char *reason)
{
	const struct version *v = j->skill;
	struct buf text = { 0 };

	if (j->stale)
		return;
	buf_adds(&text, v->kind == KIND_SKILL ? v->name : v->path);
	if (!version_is_plugin(v))
		buf_addf(&text, "@%lld", (long long)v->number);
	if (file && v->kind == KIND_SKILL)
		buf_addf(&text, " %s", file);
	buf_addf(&text, ": %s", reason);
	strings_add_once(&j->out->unexamined, buf_str(&text));
	buf_release(&text);
}

struct skill_numbers {
	int64_t *v;
	size_t n, cap;
};

static void skill_numbers_free(void *value)
{
	struct skill_numbers *list = value;

	free(list->v);
	free(list);
}

/* An acknowledgement has only the path that its skill had at the time. */
static const struct skill_numbers *acknowledged_in(struct findings *all,
						   const char *rule)
{
	struct table *known = &all->cache->acknowledged_in, paths = { 0 };
	struct skill_numbers *list = table_get(known, span_of(rule));

	if (list)
		return list;
	list = xcalloc(1, sizeof(*list));
	EACH (a, all->acknowledgements) {
		const char *path = a->finding.path;
		struct version v = { 0 };

		if (path && str_eq(a->finding.rule, rule) &&
		    table_add(&paths, span_of(path)) &&
		    version_at_path(all->store, path, &v))
			PUSH(*list, v.skill);
		version_release(&v);
	}
	table_release(&paths, NULL);
	table_put(known, span_of(rule), list);
	return list;
}

/* In format 1, an id is a hash of the rule, the skill and the subject. */
static void try_former_id(struct findings *all, struct finding *f,
			  int64_t skill, struct span subject)
{
	const struct acknowledgement *a;
	struct buf name = { 0 };
	struct digest_text id;
	struct digest hash;

	buf_addf(&name, "%s%c%lld%c", f->rule->name, 0, (long long)skill, 0);
	buf_add(&name, subject);
	hash = digest_of(buf_span(&name));
	id = digest_hex(&hash);
	id.s[sizeof(f->id) - 1] = '\0';
	if ((a = acknowledgement_find(&all->acknowledgements, id.s))) {
		strings_add_once(&f->former_ids, id.s);
		f->acknowledgement =
			f->acknowledgement ? f->acknowledgement : a;
	}
	buf_release(&name);
}

static void find_acknowledgement(struct findings *all, struct finding *f,
				 struct span subject)
{
	f->acknowledgement =
		acknowledgement_find(&all->acknowledgements, f->id);
	if (!all->acknowledgements.n || !subject.n)
		return;
	try_former_id(all, f, f->skill->skill, subject);
	/* The subject of a change is a version's number, and no content. */
	if (rule_is_about_lines(f->rule))
		EACH (skill, *acknowledged_in(all, f->rule->name))
			try_former_id(all, f, *skill, subject);
}

static bool rule_is_quiet(const struct finding *f,
			  const struct version_view *view)
{
	bool by_session = view && f->from.arrival == ARRIVAL_SESSION;

	switch (f->rule->quiet) {
	case QUIET_NEVER:
		return false;
	case QUIET_UNLESS_SESSION:
		return !by_session;
	case QUIET_UNLESS_EXPOSED:
		return !by_session ||
		       !writer_was_exposed(&view->attribution, f->rule);
	default:
		return true;
	}
}

void judge_add(struct judge *j, struct finding *f,
	       const struct version_view *view, struct span subject)
{
	struct findings *all = j->out;
	bool quiet = f->quiet || rule_is_quiet(f, view);

	/* A file's name is no excuse for what a session took from outside. */
	if (f->excuse == EXCUSE_TEST && f->level < f->rule->level)
		f->excuse = EXCUSE_NONE;
	if (f->from.arrival == ARRIVAL_UPDATE && f->rule->raise & ORIGIN_UPDATE)
		f->level = LEVEL_ERROR;
	f->skill = j->skill;
	f->stale = j->stale;
	f->quiet = quiet || f->excuse || f->stale;
	if (f->quiet)
		f->level = LEVEL_NOTE;
	if ((quiet && !all->quiet_rules) || (f->excuse && !all->excused)) {
		finding_release(f);
		return;
	}
	find_acknowledgement(all, f, subject);
	PUSH(all->list, *f);
}

struct finding finding_of_hit(const struct hit *hit, const char *file)
{
	struct finding f = { .rule = hit->rule,
			     .level = hit->rule->level,
			     .excuse = hit->excuse,
			     .file = xstrdup(file),
			     .line = hit->line,
			     .text = xstrdup(hit->text),
			     .undecided = hit->undecided };

	memcpy(f.id, hit->id, sizeof(f.id));
	if (hit->undecided)
		f.detail = xstrdup("the pattern gave up on this line");
	else if (!hit->line)
		f.detail = xstrdup("among bytes that are not text, so its "
				   "origin is not known");
	else
		f.detail = hit_other_lines(hit);
	return f;
}

void judge_init(struct judge *j, struct findings *out, const struct version *v)
{
	char *folder = xstrdup(v->logical_path);

	if (v->kind != KIND_SKILL)
		path_up(folder);
	*j = (struct judge){ .out = out, .skill = v };
	j->applies = xcalloc(out->book->rules.n, sizeof(*j->applies));
	j->search = (struct hit_search){
		.book = out->book,
		.kind = v->kind,
		.folder = folder,
		.deadline = out->deadline == NEVER ? 0 : out->deadline,
		.context = j,
	};
	lineage_init(&j->lineage, out->store);
}

void judge_release(struct judge *j)
{
	free((char *)j->search.folder);
	free(j->applies);
	hit_search_release(&j->search);
	lineage_release(&j->lineage);
}

void findings_init(struct findings *f, struct store *s,
		   const struct rulebook *book)
{
	*f = (struct findings){ .store = s, .book = book, .deadline = NEVER };
	f->cache = xcalloc(1, sizeof(*f->cache));
	shipments_init(&f->cache->shipments, s);
	f->cache->vouching = (struct vouching){ .store = s, .book = book };
	acknowledgements_get(s, &f->acknowledgements);
}

void findings_add(struct findings *f, const struct version *v)
{
	struct judge j;

	judge_init(&j, f, v);
	j.stale = !f->any_folder &&
		  shipments_left_behind(&f->cache->shipments, v);
	j.view = judge_view(&j, v->number);
	judge_lines(&j);
	judge_changes(&j);
	if (v->partial)
		judge_skip(&j, NULL, "some of its files are not in the record");
	if (j.lineage.damaged)
		judge_skip(&j, NULL,
			   "its record is damaged; run 'skilltrail verify'");
	judge_release(&j);
}

void finding_release(struct finding *f)
{
	EACH (copy, f->copies)
		free(copy->file);
	free(f->copies.v);
	strings_release(&f->former_ids);
	provenance_release(&f->from);
	free(f->file);
	free(f->text);
	free(f->detail);
}

static void cache_free(struct judge_cache *c)
{
	shipments_release(&c->shipments);
	vouching_release(&c->vouching);
	table_release(&c->hits, known_hits_free);
	map_release(&c->exposed);
	table_release(&c->acknowledged_in, skill_numbers_free);
	if (c->ignore)
		ignore_release(c->ignore);
	free(c->ignore);
	EACH (v, c->plugins) {
		version_release(*v);
		free(*v);
	}
	free(c->plugins.v);
	free(c);
}

void findings_release(struct findings *f)
{
	EACH (it, f->list)
		finding_release(it);
	free(f->list.v);
	strings_release(&f->unexamined);
	strings_release(&f->plugin_files);
	acknowledgements_release(&f->acknowledgements);
	if (f->cache)
		cache_free(f->cache);
}
