#include "scanner/check/verdict.h"

#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/check/policy.h"
#include "scanner/check/scratch.h"
#include "scanner/check/stage.h"
#include "scanner/git/repository.h"
#include "scanner/rule/routes.h"

struct repo_judge {
	const struct repo_request *request;
	struct repo_verdict *verdict;
	struct git_id commit; /* that is judged, if one is */
	const char *fork;     /* in place of the merge base, or NULL */
	struct side head, base;
	struct policy policy;
	struct map positions; /* of the findings, from 1, by a hash of the id */
};

/* What a finding takes from its rule. */
struct rule_text {
	const char *name, *summary, *help;
	enum level level;
	bool each_place; /* is a finding, though they share an id */
};

static const struct rule_text rules_changed = {
	.name = "rules-changed",
	.summary = "changes the repository's rules or acknowledgements",
	.help = "Review it with care. It counts once it is in the base.",
	.level = LEVEL_NOTE,
};

static const struct rule_text rules_broken = {
	.name = "rules-broken",
	.summary = "breaks the repository's rules or acknowledgements",
	.help = "Correct the file, or every later check will fail.",
	.level = LEVEL_ERROR,
};

/* Adds a place to the finding with this id, which is made if need be. */
static struct repo_finding *add_place(struct repo_judge *j,
				      const struct rule_text *r, const char *id,
				      enum excuse excuse, const char *file,
				      size_t line)
{
	struct repo_verdict *v = j->verdict;
	uint64_t *position =
		map_at(&j->positions,
		       (hash_bytes(span_of(id)) & ~UINT64_C(3)) | (excuse + 1));
	struct repo_finding *f;

	if (!*position || r->each_place) {
		PUSH(v->findings, (struct repo_finding){ .excuse = excuse });
		*position = v->findings.n;
		f = &v->findings.v[*position - 1];
		snprintf(f->id, sizeof(f->id), "%s", id);
		f->level = excuse ? LEVEL_NOTE : r->level;
		str_set(&f->rule, r->name);
		str_set(&f->summary, r->summary);
		str_set(&f->help, r->help);
		if (r != &rules_changed && r != &rules_broken)
			str_set(&f->reason,
				table_get(&j->policy.reasons, span_of(id)));
	}
	f = &v->findings.v[*position - 1];
	PUSH(f->places, (struct repo_place){ xstrdup(file), line });
	return f;
}

/* For a finding that is no hit. `about` is what it has in place of a line. */
static void add_finding(struct repo_judge *j, const struct rule_text *r,
			const char *about, struct repo_place place,
			const char *detail)
{
	char *key = xformat("%s\n%s", r->name, about);
	struct digest hash = digest_of(span_of(key));
	struct digest_text id = digest_hex(&hash);
	struct repo_finding *f;

	id.s[sizeof(f->id) - 1] = '\0';
	f = add_place(j, r, id.s, EXCUSE_NONE, place.file, place.line);
	if (!f->detail)
		str_set(&f->detail, detail);
	free(key);
}

static void add_hits(struct repo_judge *j)
{
	EACH (h, j->head.hits) {
		const struct rule *r = h->hit.rule;
		struct rule_text text = { r->name, r->summary, r->help,
					  r->level, false };
		struct repo_finding *f;
		char *others;

		if (h->old)
			continue;
		f = add_place(j, &text, h->hit.id, h->hit.excuse, h->file->path,
			      h->hit.line);
		if (f->text)
			continue;
		f->kind = repo_item_kind_name(h->item);
		f->text = span_dup(span_trim(span_of(h->hit.text)));
		f->undecided = h->hit.undecided;
		others = hit_other_lines(&h->hit);
		if (others)
			f->detail = xformat("%s, %s", r->summary, others);
		free(others);
	}
}

/* Leaves `out` empty if the change touches nothing that a route depends on. */
static int find_routes(struct repo_judge *j, struct route_findings *out)
{
	bool has_base = j->request->base;
	struct stage head, base;
	int rc = 0;

	if (!j->head.items.list.n || (has_base && !j->head.changed.n))
		return 0;
	stage_init(&head, &j->head);
	stage_init(&base, &j->base);
	if (!has_base || stage_has_any(&head, &j->head.changed) ||
	    stage_has_any(&base, &j->head.changed)) {
		if (stage_copy(&head, "head") < 0 ||
		    (has_base && stage_copy(&base, "base") < 0))
			rc = -1;
		else
			rc = routes_check(
				out,
				&(struct route_tree){ head.dir, &head.files },
				has_base ? &(struct route_tree){ base.dir,
								 &base.files }
					 : NULL,
				j->policy.rules_dir);
	}
	stage_release(&head);
	stage_release(&base);
	return rc;
}

static int add_routes(struct repo_judge *j)
{
	struct route_findings found = { 0 };
	int rc = find_routes(j, &found);

	EACH (it, found.list) {
		struct rule_text r = { it->rule, it->summary, it->help,
				       it->level, true };

		add_finding(j, &r, it->name,
			    (struct repo_place){ it->file, it->line },
			    it->message);
	}
	EACH (what, found.unread)
		strings_add_once(&j->verdict->unexamined, *what);
	route_findings_release(&found);
	return rc;
}

/* What was as hard to read in the base is not the change's doing. */
static void add_problems(struct repo_judge *j)
{
	EACH (it, j->head.files.files) {
		struct checkout_file *f = *it, *old;

		if (!f->problem)
			continue;
		old = checkout_at(&j->base.files, f->path);
		if (j->request->base && old && (old->problem || old->used) &&
		    (f->type != CHECKOUT_FOLDER || f->absent) &&
		    checkout_same(&j->head.files, f, old))
			continue;
		PUSH(j->verdict->unexamined,
		     xformat("%s: %s", f->parent ? f->path : ".", f->problem));
	}
	strings_sort(&j->verdict->unexamined);
}

/* The place is the one that the message starts with, as in "FILE:LINE: ". */
static void add_broken_rules(struct repo_judge *j,
			     const struct strings *changed)
{
	char *message = error_take_message();
	struct repo_place place = { changed->v[0], 0 };

	EACH (path, *changed) {
		struct span rest = span_skip(span_of(message), strlen(*path));
		int64_t line = 0;

		if (!span_starts(span_of(message), *path) ||
		    !span_starts(rest, ":"))
			continue;
		span_number(span_word(span_skip(rest, 1), ""), &line);
		place = (struct repo_place){ *path, (size_t)line };
	}
	add_finding(j, &rules_broken, message, place, message);
	free(message);
}

/* Returns whether the change leaves rules that load. */
static bool try_new_policy(struct repo_judge *j, const struct strings *changed)
{
	struct policy p;
	bool sound = policy_load(&p, &j->head.files) == 0;

	if (!sound)
		add_broken_rules(j, changed);
	policy_release(&p);
	return sound;
}

/* A change that repairs the base's rules is judged by the built-in ones. */
static int load_base_policy(struct repo_judge *j, struct checkout *tip)
{
	int rc = policy_load(&j->policy, tip);
	char *fault = rc < 0 ? error_take_message() : NULL, *detail = NULL;
	struct strings changed = { 0 };
	bool repaired;

	policy_list_changes(&j->head.files, &j->base.files, &changed);
	repaired = changed.n && try_new_policy(j, &changed);
	if (fault && repaired) {
		detail = xformat("only the built-in rules were applied, since "
				 "the base's are broken: %s",
				 fault);
		policy_release(&j->policy);
		rc = policy_load(&j->policy, NULL);
	} else if (fault) {
		error_invalid("in '%s': %s", j->request->base, fault);
		error_invalid("only a change that repairs it can be checked");
	}
	EACH (path, changed)
		add_finding(j, &rules_changed, *path,
			    (struct repo_place){ *path, 0 }, detail);
	strings_release(&changed);
	free(detail);
	free(fault);
	return rc;
}

static int open_base(struct repo_judge *j)
{
	struct git_base *b = &j->verdict->base;
	bool forked;
	struct checkout tip;
	int rc = 0;

	if (git_base_find(j->request->layout, j->request->base, j->commit.s,
			  b) < 0)
		return -1;
	if (j->fork)
		b->fork = git_id_of(j->fork);
	if (*b->fork.s &&
	    checkout_list_commit(&j->base.files, j->request->layout, &b->fork) <
		    0)
		return -1;
	checkout_init(&tip, j->verdict->top);
	j->base.files.twin = tip.twin = &j->head.files;
	if ((forked = !str_eq(b->tip.s, b->fork.s)))
		rc = checkout_list_commit(&tip, j->request->layout, &b->tip);
	if (rc == 0)
		rc = load_base_policy(j, forked ? &tip : &j->base.files);
	checkout_release(&tip);
	return rc;
}

static void start_at(struct repo_judge *j, const char *top)
{
	checkout_release(&j->head.files);
	checkout_release(&j->base.files);
	str_set(&j->verdict->top, top);
	checkout_init(&j->head.files, j->verdict->top);
	checkout_init(&j->base.files, j->verdict->top);
}

static int open_head(struct repo_judge *j)
{
	const struct repo_request *q = j->request;
	const struct git_layout *l = j->request->layout;
	bool needs_git = q->base || q->head || q->staged;

	if (l->top) {
		start_at(j, l->top);
		if (q->head)
			return git_commit_find(l, q->head, &j->commit) < 0
				       ? -1
				       : checkout_list_commit(&j->head.files, l,
							      &j->commit);
		if (q->staged)
			return checkout_list_index(&j->head.files, l, q->index);
		checkout_list_disk(&j->head.files, l);
		if (checkout_at(&j->head.files, path_below(q->dir, l->top)))
			return 0;
		if (needs_git)
			return error_invalid("the repository '%s' ignores '%s'",
					     l->top, q->dir);
	}
	if (needs_git)
		return error_invalid("--%s needs a git repository, and '%s' is "
				     "in none",
				     q->base   ? "base"
				     : q->head ? "head"
					       : "staged",
				     q->dir);
	/* A folder that its repository ignores is judged on its own. */
	start_at(j, q->dir);
	checkout_list_disk(&j->head.files, NULL);
	return 0;
}

/* Without the base's files, old lines would be blamed on the change. */
static int check_fetched(const struct repo_judge *j)
{
	struct git_repository r;
	int rc = 0;

	if (!j->base.files.incomplete)
		return 0;
	git_repository_of(j->verdict->top, &r);
	if (r.problem && !r.shallow)
		rc = error_fault("cannot read the files of the base: %s; in a "
				 "partial clone, 'git diff %s >/dev/null' "
				 "fetches them",
				 r.problem, j->verdict->base.fork.s);
	git_repository_release(&r);
	return rc;
}

static int worst_first(const void *x, const void *y)
{
	const struct repo_finding *a = x, *b = y;
	int order = COMPARE(a->reason != NULL, b->reason != NULL);

	order = order ? order : COMPARE(a->level, b->level);
	order = order ? order : COMPARE(a->excuse, b->excuse);
	order = order ? order : strcmp(a->places.v->file, b->places.v->file);
	order = order ? order : COMPARE(a->places.v->line, b->places.v->line);
	return order ? order : strcmp(a->id, b->id);
}

static int judge(struct repo_judge *j)
{
	struct side *base = j->request->base ? &j->base : NULL;
	struct repo_verdict *v = j->verdict;

	if (open_head(j) < 0 ||
	    (base ? open_base(j) : policy_load(&j->policy, &j->head.files)) < 0)
		return -1;
	repo_items_find(&j->head.items, &j->head.files, &j->policy.places);
	if (base)
		repo_items_find(&base->items, &base->files, &j->policy.places);
	v->skills = j->head.items.skills.n;
	v->other_items = j->head.items.list.n - v->skills;
	side_search(&j->head, base, &j->policy.book);
	if (add_routes(j) < 0)
		return -1;
	add_hits(j);
	add_problems(j);
	SORT(v->findings, worst_first);
	return check_fetched(j);
}

static int verdict_make(struct repo_verdict *v, const struct repo_request *q,
			const char *fork)
{
	struct repo_judge j = { .request = q, .verdict = v, .fork = fork };
	int rc;

	*v = (struct repo_verdict){ 0 };
	scratch_init(q->tmp);
	rc = judge(&j);
	scratch_remove();
	map_release(&j.positions);
	side_release(&j.head);
	side_release(&j.base);
	policy_release(&j.policy);
	return rc;
}

static void finding_release(struct repo_finding *f)
{
	free(f->rule);
	free(f->summary);
	free(f->help);
	free(f->text);
	free(f->detail);
	free(f->reason);
	EACH (place, f->places)
		free(place->file);
	free(f->places.v);
}

/* Keeps only what `other` has too. Two copies of a line need not pair alike. */
static void keep_common(struct repo_verdict *v,
			const struct repo_verdict *other)
{
	struct table ids = { 0 };
	size_t n = 0;

	EACH (f, other->findings)
		table_add(&ids, span_of(f->id));
	EACH (f, v->findings)
		if (table_get(&ids, span_of(f->id)))
			v->findings.v[n++] = *f;
		else
			finding_release(f);
	v->findings.n = n;
	n = 0;
	EACH (what, v->unexamined)
		if (strings_has(&other->unexamined, *what))
			v->unexamined.v[n++] = *what;
		else
			free(*what);
	v->unexamined.n = n;
	table_release(&ids, NULL);
}

/*
 * While the base is being merged in, it is the merge base to be. The commit of
 * any merge brings only what none of its parents has.
 */
int repo_verdict_make(struct repo_verdict *v, const struct repo_request *q)
{
	bool is_commit = q->staged && str_eq(q->base, "HEAD");
	struct strings heads = { 0 };
	int rc = verdict_make(v, q, NULL);

	if (rc == 0 && q->base && !q->head)
		git_merge_heads(q->layout, &heads);
	if (!is_commit && strings_has(&heads, v->base.tip.s)) {
		struct git_id tip = v->base.tip;

		repo_verdict_release(v);
		rc = verdict_make(v, q, tip.s);
	}
	for (size_t i = 0; is_commit && rc == 0 && i < heads.n; i++) {
		struct repo_verdict other;

		rc = verdict_make(&other, q, heads.v[i]);
		keep_common(v, &other);
		repo_verdict_release(&other);
	}
	strings_release(&heads);
	return rc;
}

void repo_verdict_release(struct repo_verdict *v)
{
	EACH (f, v->findings)
		finding_release(f);
	free(v->findings.v);
	strings_release(&v->unexamined);
	free(v->top);
}
