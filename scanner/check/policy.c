#include "scanner/check/policy.h"

#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/check/scratch.h"
#include "scanner/reach/mention.h"
#include "scanner/rule/hits.h"
#include "scanner/tree/ignore.h"

/* As in .skilltrail/rules/harnesses. Links could make the depth endless. */
#define FOLDERS_MAX 3

#define ID_LENGTH (sizeof(((struct hit *)NULL)->id) - 1)

/* Adds the files below a path, and the links there that lead nowhere. */
static void list_files(struct checkout *c, const char *path, int depth,
		       struct strings *out)
{
	struct checkout_file *f = checkout_resolve(c, c->root, path);

	if (!f || f->type != CHECKOUT_FOLDER || f->problem) {
		if (depth || f || checkout_at(c, path))
			strings_add(out, path);
		return;
	}
	for (size_t i = 0; depth < FOLDERS_MAX && i < f->children.n; i++) {
		char *below = path_join(path, f->children.v[i]->name);

		list_files(c, below, depth + 1, out);
		free(below);
	}
}

static int read_file(struct checkout *c, const char *path, struct buf *out)
{
	struct checkout_file *f = checkout_resolve(c, c->root, path);

	if (f && checkout_read(c, f, out))
		return 0;
	return error_fault("%s: %s", path,
			   f ? f->problem
			     : "it is a link to no file of the repository");
}

static int read_reason(struct policy *p, const struct yaml *node)
{
	const char *id = node->key;

	if (!id || strlen(id) != ID_LENGTH ||
	    strspn(id, "0123456789abcdef") != ID_LENGTH)
		return yaml_fault(node,
				  "'%s' is not the id of a finding, which has "
				  "%zu hexadecimal digits; write 'ID: REASON'",
				  span_of(id).p, ID_LENGTH);
	if (node->type != YAML_TEXT || !span_trim(span_of(node->text)).n)
		return yaml_fault(node,
				  "'%s' needs a reason; write '%s: REASON'", id,
				  id);
	table_put(&p->reasons, span_of(id),
		  span_dup(span_trim(span_of(node->text))));
	return 0;
}

static int read_reasons(struct policy *p, struct span bytes)
{
	struct yaml root;
	int rc = yaml_parse(&root, POLICY_ACKNOWLEDGED, bytes);

	for (size_t i = 0; rc == 0 && i < root.items.n; i++)
		rc = read_reason(p, &root.items.v[i]);
	yaml_release(&root);
	return rc;
}

/* The loaders of rules read only from the disk. */
static int copy_rules(struct policy *p, const char *name, struct span bytes)
{
	static int copies;
	char *path;
	int rc;

	if (!p->rules_dir) {
		path = xformat("rules%d", copies++);
		p->rules_dir = scratch_path(path);
		free(path);
	}
	if (!p->rules_dir)
		return -1;
	path = path_join(p->rules_dir, name);
	rc = scratch_write(path, bytes);
	free(path);
	return rc;
}

static int take_file(struct policy *p, struct checkout *c, const char *path)
{
	const char *rules = path_below(path, POLICY_RULES);
	bool is_yaml = span_ends(span_of(path), ".yaml");
	struct buf bytes = { 0 };
	int rc;

	if (span_ends(span_of(path), ".yml"))
		return error_invalid(
			"%s: only a name that ends in .yaml is read", path);
	if (str_eq(path, POLICY_FOLDER) || str_eq(path, POLICY_RULES))
		return error_invalid("%s: it is not a folder of the repository "
				     "that can be read",
				     path);
	if (!is_yaml)
		return 0;
	if (!rules && !str_eq(path, POLICY_ACKNOWLEDGED))
		return error_invalid(
			"%s: it would not be read; rules belong "
			"in " POLICY_RULES
			", and acknowledgements in " POLICY_ACKNOWLEDGED,
			path);
	rc = read_file(c, path, &bytes);
	if (rc == 0)
		rc = rules ? copy_rules(p, rules, buf_span(&bytes))
			   : read_reasons(p, buf_span(&bytes));
	buf_release(&bytes);
	return rc;
}

/* Only routes need these, but a fault in them must show in any change. */
static int try_route_rules(const char *dir)
{
	struct keywords keywords = { 0 };
	struct ignore ignore = { 0 };
	int rc = keywords_load(&keywords, dir) < 0 ? -1
						   : ignore_load(&ignore, dir);

	keywords_release(&keywords);
	ignore_release(&ignore);
	return rc;
}

/* Has the pending error name the repository's file, and not our copy. */
static int rename_in_error(const char *dir)
{
	char *message = error_take_message();
	struct span rest = span_of(message);
	struct buf text = { 0 };

	for (size_t at; dir && (at = span_find(rest, dir)) < rest.n;) {
		buf_add(&text, span_take(rest, at));
		buf_adds(&text, POLICY_RULES);
		rest = span_skip(rest, at + strlen(dir));
	}
	buf_add(&text, rest);
	error_invalid("%s", buf_str(&text));
	buf_release(&text);
	free(message);
	return -1;
}

static bool needs_session(const struct rule *r)
{
	return !rule_is_about_lines(r) || r->quiet != QUIET_NEVER ||
	       r->outside_only || r->origins || r->writer != WRITER_ANY;
}

int policy_load(struct policy *p, struct checkout *c)
{
	struct strings paths = { 0 };
	int rc = 0;

	*p = (struct policy){ 0 };
	if (c)
		list_files(c, POLICY_FOLDER, 0, &paths);
	strings_sort(&paths);
	for (size_t i = 0; c && rc == 0 && i < paths.n; i++)
		rc = take_file(p, c, paths.v[i]);
	strings_release(&paths);
	if (rc < 0 || rulebook_load(&p->book, p->rules_dir) < 0 ||
	    item_places_load(&p->places, p->rules_dir) < 0 ||
	    (p->rules_dir && try_route_rules(p->rules_dir) < 0))
		return rename_in_error(p->rules_dir);
	EACH (r, p->book.rules)
		if (needs_session(r))
			r->level = LEVEL_OFF;
	rulebook_prune(&p->book);
	return 0;
}

void policy_release(struct policy *p)
{
	free(p->rules_dir);
	rulebook_release(&p->book);
	item_places_release(&p->places);
	table_release(&p->reasons, free);
	*p = (struct policy){ 0 };
}

void policy_list_changes(struct checkout *c, struct checkout *old,
			 struct strings *out)
{
	struct strings now = { 0 }, all = { 0 };
	size_t n;

	list_files(c, POLICY_FOLDER, 0, &now);
	list_files(old, POLICY_FOLDER, 0, &all);
	n = all.n;
	EACH (path, now)
		strings_add_once(&all, *path);
	for (size_t i = 0; i < all.n; i++)
		if (i >= n || !strings_has(&now, all.v[i]) ||
		    !checkout_same(c, checkout_resolve(c, c->root, all.v[i]),
				   checkout_resolve(old, old->root, all.v[i])))
			strings_add(out, all.v[i]);
	strings_release(&now);
	strings_release(&all);
}
