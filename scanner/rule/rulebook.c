#include "scanner/rule/rulebook.h"

#include "scanner/base/path.h"
#include "scanner/base/rules.h"

static const char *const levels[] = { "error", "warning", "note", "off" };

const char *level_name(enum level level)
{
	return levels[level];
}

static void rule_release(struct rule *r)
{
	free(r->name);
	free(r->summary);
	free(r->help);
	strings_release(&r->files);
	strings_release(&r->except);
	pattern_release(&r->pattern);
	pattern_release(&r->unless);
	pattern_release(&r->elsewhere);
	strings_release(&r->anchors);
	strings_release(&r->trusted);
	strings_release(&r->tools);
	pattern_release(&r->notable);
	forms_release(&r->forms);
}

/* Adds the rule if it is new. A user's file may amend a built-in rule. */
static struct rule *rule_named(struct rulebook *book, const char *name)
{
	EACH (r, book->rules)
		if (str_eq(r->name, name))
			return r;
	PUSH(book->rules,
	     (struct rule){ .name = xstrdup(name), .level = LEVEL_WARNING });
	return &book->rules.v[book->rules.n - 1];
}

/* Reads a set of kinds of source. `other` is one more name, for `bit`. */
static int read_origins(unsigned *set, const struct yaml *node,
			const char *other, unsigned bit)
{
	struct strings names = { 0 };
	int rc = yaml_strings(node, &names);

	if (node)
		*set = 0;
	EACH (name, names) {
		enum source_kind kind = source_kind_named(*name);

		if (kind != SOURCE_KINDS)
			*set |= 1U << kind;
		else if (str_eq(*name, other))
			*set |= bit;
		else
			rc = yaml_fault(node,
					"there is no origin '%s'; there are "
					"user, web, file, skill, tool, agent "
					"and %s",
					*name, other);
	}
	strings_release(&names);
	return rc;
}

/* A level that amends a rule is the level of its findings. */
static int read_level(struct rule *r, const struct yaml *node)
{
	unsigned level = r->level, quiet = r->quiet;

	if (yaml_choice(node, "level", "error warning note off", &level) < 0)
		return -1;
	if (yaml_get(node, "level")) {
		r->raise = 0;
		quiet = level == LEVEL_NOTE ? quiet : QUIET_NEVER;
	}
	if (yaml_choice(node, "quiet",
			"never unless-session unless-exposed always",
			&quiet) < 0)
		return -1;
	r->level = level;
	r->quiet = quiet;
	return read_origins(&r->raise, yaml_get(node, "raise"), "update",
			    ORIGIN_UPDATE);
}

static int read_kinds(struct rule *r, const struct yaml *node)
{
	struct strings names = { 0 };
	int rc = yaml_strings(node, &names);

	if (node)
		r->kinds = 0;
	EACH (name, names) {
		enum item_kind kind = item_kind_named(*name);

		if (kind == KINDS)
			rc = yaml_fault(
				node,
				"there is no kind '%s'; there are: " KIND_NAMES,
				*name);
		r->kinds |= 1U << kind;
	}
	strings_release(&names);
	return rc;
}

/* A rule accepts both excuses from the time that it gets its first form. */
static int read_forms(struct rulebook *book, struct rule *r,
		      const struct yaml *node)
{
	const struct yaml *list = yaml_get(node, "excuses");
	struct strings names = { 0 };
	int rc = yaml_strings(list, &names);

	if (list)
		r->excuses = 0;
	else if (!r->forms.n && yaml_get(node, "forms"))
		r->excuses = 1U << EXCUSE_PROHIBITION | 1U << EXCUSE_TEST;
	EACH (name, names)
		if (str_eq(*name, excuse_name(EXCUSE_PROHIBITION)))
			r->excuses |= 1U << EXCUSE_PROHIBITION;
		else if (str_eq(*name, excuse_name(EXCUSE_TEST)))
			r->excuses |= 1U << EXCUSE_TEST;
		else
			rc = yaml_fault(list,
					"there is no excuse '%s'; there are "
					"prohibition and test",
					*name);
	strings_release(&names);
	if (rc < 0 ||
	    terms_read(&book->terms, r->name, yaml_get(node, "terms")) < 0)
		return -1;
	return forms_read(&r->forms, &book->terms, r->name,
			  yaml_get(node, "forms"));
}

static int read_anchors(const struct rulebook *book, struct rule *r,
			const struct yaml *node)
{
	if (!node)
		return 0;
	strings_release(&r->anchors);
	if (yaml_strings(node, &r->anchors) < 0)
		return -1;
	EACH (kind, r->anchors)
		if (!anchors_has_kind(&book->anchors, *kind))
			return yaml_fault(
				node, "there is no kind of anchor '%s'", *kind);
	return 0;
}

static int read_except(struct rule *r, const struct yaml *node)
{
	struct strings patterns = { 0 };
	int rc = yaml_strings(node, &patterns);

	EACH (pattern, patterns) {
		char *path = is_one_of(**pattern, "$~")
				     ? path_expand(NULL, *pattern)
				     : xstrdup(*pattern);

		if (path)
			PUSH(r->except, path);
	}
	strings_release(&patterns);
	return rc;
}

/* A rule that could never find anything must not pass for one that works. */
static int check_rule(const struct rule *r, const struct yaml *node)
{
	if (rule_is_about_lines(r) && r->deleted)
		return yaml_fault(node,
				  "'%s' cannot have both 'deleted' and a "
				  "pattern or anchors",
				  r->name);
	if (rule_is_about_lines(r))
		return 0;
	if (r->origins || r->trusted.n || r->unless.codes.n ||
	    r->elsewhere.codes.n || r->notable.codes.n || r->judges_existing ||
	    r->raise || r->spares_typed || r->outside_only ||
	    (!r->deleted && r->writer == WRITER_ANY))
		return yaml_fault(node, "'%s' has no pattern", r->name);
	return 0;
}

static int read_rule(struct rulebook *book, const struct yaml *node)
{
	struct rule *r = rule_named(book, node->key);
	unsigned writer = r->writer;
	bool typed = !r->spares_typed;

	if (yaml_check_keys(node,
			    "summary level files except writer pattern "
			    "unless anchors origin trusted found deleted "
			    "kinds elsewhere terms forms help raise "
			    "quiet notable tools typed outside excuses") < 0 ||
	    yaml_copy(node, "summary", &r->summary) < 0 ||
	    yaml_copy(node, "help", &r->help) < 0 || read_level(r, node) < 0 ||
	    yaml_choice(node, "writer", "any known unknown", &writer) < 0 ||
	    yaml_flag(node, "found", &r->judges_existing) < 0 ||
	    yaml_flag(node, "typed", &typed) < 0 ||
	    yaml_flag(node, "outside", &r->outside_only) < 0 ||
	    yaml_strings(yaml_get(node, "tools"), &r->tools) < 0 ||
	    read_origins(&r->origins, yaml_get(node, "origin"), "none",
			 ORIGIN_NONE) < 0 ||
	    read_kinds(r, yaml_get(node, "kinds")) < 0 ||
	    read_anchors(book, r, yaml_get(node, "anchors")) < 0 ||
	    pattern_add(&r->pattern, yaml_get(node, "pattern")) < 0 ||
	    pattern_add(&r->unless, yaml_get(node, "unless")) < 0 ||
	    pattern_add(&r->notable, yaml_get(node, "notable")) < 0 ||
	    pattern_add(&r->elsewhere, yaml_get(node, "elsewhere")) < 0 ||
	    read_forms(book, r, node) < 0 ||
	    yaml_strings(yaml_get(node, "files"), &r->files) < 0 ||
	    read_except(r, yaml_get(node, "except")) < 0 ||
	    yaml_strings(yaml_get(node, "trusted"), &r->trusted) < 0 ||
	    yaml_number(node, "deleted", 1, 100, &r->deleted) < 0)
		return -1;
	r->spares_typed = !typed;
	r->writer = writer;
	if (!r->summary)
		r->summary = xstrdup(r->name);
	return check_rule(r, node);
}

static int read_rules(void *book, const struct yaml *root)
{
	EACH (node, root->items)
		if (read_rule(book, node) < 0)
			return -1;
	return 0;
}

int rulebook_load(struct rulebook *book, const char *user_dir)
{
	*book = (struct rulebook){ 0 };
	if (anchors_load(&book->anchors, user_dir) < 0 ||
	    excuse_rules_load(&book->excuses, user_dir) < 0 ||
	    rules_load(NULL, "report/*.yaml", read_rules, book) < 0)
		return -1;
	book->terms.eager = true;
	if (rules_load(user_dir, "report.yaml", read_rules, book) < 0)
		return -1;
	terms_finish(&book->terms);
	rulebook_prune(book);
	return 0;
}

void rulebook_prune(struct rulebook *book)
{
	size_t n = 0;

	EACH (r, book->rules)
		if (r->level == LEVEL_OFF)
			rule_release(r);
		else
			book->rules.v[n++] = *r;
	book->rules.n = n;
}

void rulebook_release(struct rulebook *book)
{
	EACH (r, book->rules)
		rule_release(r);
	free(book->rules.v);
	anchors_release(&book->anchors);
	terms_release(&book->terms);
	excuse_rules_release(&book->excuses);
}

bool rule_is_about_lines(const struct rule *r)
{
	return r->pattern.codes.n || r->anchors.n || r->forms.n;
}

bool rule_names_kind(const struct rule *r, enum item_kind kind)
{
	return !r->kinds || r->kinds & 1U << kind;
}

bool rule_covers_kind(const struct rule *r, enum item_kind kind)
{
	return rule_names_kind(r, kind) || r->elsewhere.codes.n;
}

bool rule_covers_file(const struct rule *r, const char *folder,
		      const char *path)
{
	char *absolute = r->except.n ? path_join(folder, path) : NULL;
	bool excepted = absolute && strings_match(&r->except, absolute);

	free(absolute);
	return !excepted && (!r->files.n || strings_match(&r->files, path));
}

struct anchor_search {
	const struct strings *kinds;
	const char *first;
};

static void note_anchor(void *context, const char *kind, struct span token)
{
	struct anchor_search *w = context;

	if (kind && !w->first && strings_has(w->kinds, kind))
		w->first = token.p;
}

static enum pattern_match apply_unless(const struct rule *r, struct span line,
				       enum pattern_match result)
{
	size_t ignored;

	if (result != PATTERN_NO_MATCH &&
	    pattern_search(&r->unless, line, &ignored) == PATTERN_MATCHED)
		return PATTERN_NO_MATCH;
	return result;
}

enum pattern_match rule_search(const struct rulebook *book,
			       const struct rule *r, struct span line,
			       size_t *at)
{
	enum pattern_match result = pattern_search(&r->pattern, line, at);
	struct anchor_search w = { .kinds = &r->anchors };

	if (result != PATTERN_MATCHED && r->anchors.n)
		anchors_find(&book->anchors, line, note_anchor, &w);
	if (w.first) {
		*at = (size_t)(w.first - line.p);
		result = PATTERN_MATCHED;
	}
	return apply_unless(r, line, result);
}

enum pattern_match rule_search_item(const struct rulebook *book,
				    const struct rule *r, enum item_kind kind,
				    struct span line, size_t *at)
{
	if (rule_names_kind(r, kind))
		return rule_search(book, r, line, at);
	return apply_unless(r, line, pattern_search(&r->elsewhere, line, at));
}
