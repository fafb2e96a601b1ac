#include "scanner/reach/load_status.h"

#include <errno.h>
#include <fnmatch.h>

#include "scanner/base/document.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"

/* A skill, as the profile's `disable` rules see it. */
struct disable_subject {
	const char *name;
	const char *path, *real; /* of its file, as found and resolved */
	const struct harness_root *root;
	json_object *front; /* NULL if the harness disregards it */
};

static void fill_placeholders(struct buf *out, struct span pattern,
			      const struct disable_subject *s)
{
	while (span_has(pattern, "{")) {
		struct span part = span_between(pattern, "{", "}");

		buf_add(out, span_take(pattern, span_find(pattern, "{")));
		buf_adds(out, span_is(part, "name")	? s->name
			      : span_is(part, "plugin") ? s->root->plugin
			      : span_is(part, "market") ? s->root->market
							: NULL);
		pattern = span_skip(pattern,
				    span_find(pattern, "{") + part.n + 2);
	}
	buf_add(out, pattern);
}

/*
 * Follows a dotted key. For a part with a placeholder, the document's keys are
 * fnmatch(3) patterns, and the last that matches counts.
 */
static json_object *look_up(json_object *o, const char *key,
			    const struct disable_subject *s)
{
	struct span rest = span_of(key), part;
	struct buf name = { 0 };

	while (span_cut(&rest, '.', &part)) {
		json_object *next = NULL;

		buf_resize(&name, 0);
		fill_placeholders(&name, part, s);
		if (!span_has(part, "{")) {
			json_object_object_get_ex(o, buf_str(&name), &next);
		} else {
			JSON_FIELDS (it, o)
				if (fnmatch(it.key, buf_str(&name), 0) == 0)
					next = it.val;
		}
		o = next;
	}
	buf_release(&name);
	return o;
}

static bool value_equals(json_object *value, const char *pattern,
			 const struct disable_subject *s)
{
	const char *text = value ? json_object_get_string(value) : "";
	struct buf wanted = { 0 };
	bool same;

	if (str_eq(pattern, "{file}")) {
		char *path = path_absolute(NULL, text);
		char *real = path ? path_real(path) : NULL;

		same = real && str_eq(real, s->real);
		free(path);
		free(real);
		return same;
	}
	fill_placeholders(&wanted, span_of(pattern), s);
	same = str_eq(text, buf_str(&wanted)) ||
	       (strchr(pattern, '{') &&
		fnmatch(text, buf_str(&wanted), 0) == 0);
	buf_release(&wanted);
	return same;
}

static bool value_fits(json_object *value, const struct disable_rule *rule,
		       const struct disable_subject *s)
{
	bool any = false, all = true;

	for (size_t i = 0; rule->test == TEST_ITEM && i + 1 < rule->values.n;
	     i += 2)
		all = all && value_equals(json_get(value, rule->values.v[i]),
					  rule->values.v[i + 1], s);
	for (size_t i = 0; rule->test != TEST_ITEM && i < rule->values.n; i++)
		any = any || value_equals(value, rule->values.v[i], s);
	return rule->test == TEST_ITEM ? all : any;
}

static bool rule_holds(json_object *value, const struct disable_rule *rule,
		       const struct disable_subject *s)
{
	bool matches = value_fits(value, rule, s);
	bool set = json_count(value) ||
		   (value && !json_object_is_type(value, json_type_array));

	JSON_EACH (item, value)
		matches = matches || value_fits(item.v, rule, s);
	if (rule->test == TEST_SET)
		return set;
	if (rule->test == TEST_LACKS)
		return set && !matches;
	return rule->test == TEST_IS_NOT ? !matches : matches;
}

/* Lists add up over the files. For a single value, the last file counts. */
static bool in_settings(const struct harness_config *h,
			const struct disable_rule *rule,
			const struct disable_subject *s, struct buf *place)
{
	bool single = rule->test == TEST_IS || rule->test == TEST_IS_NOT;

	for (size_t i = h->files.n; i > 0; i--) {
		json_object *value =
			look_up(h->files.v[i - 1].root, rule->key, s);

		if (value && rule_holds(value, rule, s)) {
			path_abbreviate(place, h->files.v[i - 1].path);
			return true;
		}
		if (value && single)
			return false;
	}
	buf_adds(place, "the settings");
	return rule_holds(NULL, rule, s);
}

static bool in_side_file(const struct disable_rule *rule,
			 const struct disable_subject *s, struct buf *place)
{
	char *dir = xstrdup(s->path), *path;
	struct document d;
	bool holds;

	path_up(dir);
	path = path_join(dir, rule->in);
	d = document_read(path);
	holds = rule_holds(look_up(d.root, rule->key, s), rule, s);
	buf_addf(place, "its %s", rule->in);
	json_object_put(d.root);
	free(path);
	free(dir);
	return holds;
}

/* The first rule that holds. Adds its key, and the file with it, to `place`. */
static const struct disable_rule *
find_disable_rule(const struct harness_config *h,
		  const struct disable_subject *skill, struct buf *place)
{
	size_t start = place->n;

	EACH (rule, h->profile->loading.off) {
		bool holds;

		if (strstr(rule->key, "{plugin}") && !skill->root->plugin)
			continue;
		fill_placeholders(place, span_of(rule->key), skill);
		buf_adds(place, " in ");
		if (str_eq(rule->in, "settings")) {
			holds = in_settings(h, rule, skill, place);
		} else if (str_eq(rule->in, "front-matter")) {
			holds = rule_holds(
				look_up(skill->front, rule->key, skill), rule,
				skill);
			buf_adds(place, "its front matter");
		} else {
			holds = in_side_file(rule, skill, place);
		}
		if (holds)
			return rule;
		buf_resize(place, start);
	}
	return NULL;
}

void load_status_release(struct load_status *skill)
{
	free(skill->name);
	free(skill->alias);
	free(skill->bare);
	free(skill->wrong_name);
	free(skill->path);
	free(skill->reason);
}

void load_status_demote(struct load_status *skill, enum load_state state,
			char *reason)
{
	free(skill->reason);
	skill->state = state;
	skill->reason = reason;
}

/* A pattern with a slash counts from the root, and any other at any depth. */
static bool gitignore_matches(struct span line, const char *path)
{
	bool anchored, matches;
	char *pattern;

	line.n -= span_ends(line, "/");
	anchored = span_has(line, "/");
	pattern = span_dup(span_skip(line, span_starts(line, "/")));
	for (;;) {
		matches =
			!fnmatch(pattern, path, FNM_PATHNAME | FNM_LEADING_DIR);
		if (matches || anchored || !(path = strchr(path, '/')))
			break;
		path++;
	}
	free(pattern);
	return matches;
}

static bool is_gitignored(const char *root, const char *path)
{
	char *file = path_join(root, ".gitignore");
	struct buf text = { 0 };
	struct span rest, line;
	bool ignored = false;

	file_read(file, &text, MIB);
	for (rest = buf_span(&text); span_line(&rest, &line);) {
		bool negated = span_starts(line, "!");

		line = span_trim(span_skip(line, negated));
		if (line.n && line.p[0] != '#' && gitignore_matches(line, path))
			ignored = !negated;
	}
	buf_release(&text);
	free(file);
	return ignored;
}

static char *check_folders(const struct load_status *skill,
			   const struct profile *p)
{
	struct span rest = span_of(skill->item->path), part;
	char *reason = NULL;

	for (int depth = 1; !reason && depth <= skill->item->depth &&
			    span_cut(&rest, '/', &part);
	     depth++) {
		char *name = span_dup(part);

		if (name[0] == '.' && !skill->root->layout.hidden)
			reason = xformat("it is in the hidden folder '%s', "
					 "which %s skips",
					 name, p->name);
		else if (strings_has(&p->loading.skip, name) ||
			 (depth == skill->item->outer + 1 &&
			  strings_has(&p->loading.skip_in_skill, name)))
			reason = xformat("it is in '%s', which %s skips", name,
					 p->name);
		free(name);
	}
	return reason;
}

static char *check_depth(const struct inventory_item *item,
			 const struct layout *l, const char *harness)
{
	if (item->shape == SHAPE_FLAT) {
		if (l->flat == FLAT_COMMAND || (l->flat && !item->depth))
			return NULL;
		return xformat(
			"it is a loose file; %s reads only NAME/SKILL.md",
			harness);
	}
	if (item->outer >= l->min_depth && !l->nested)
		return xformat(
			"it is inside another skill, where %s does not look",
			harness);
	if (item->depth > l->max_depth)
		return xformat("it is at depth %d, and %s reads to depth %d",
			       item->depth, harness, (int)l->max_depth);
	if (item->depth < l->min_depth)
		return xformat(
			"it is directly in the root; %s wants a folder for it",
			harness);
	return NULL;
}

/* Why the harness's search never reaches the skill, or NULL. */
static char *check_place(const struct load_status *skill,
			 const struct profile *p)
{
	const struct layout *l = &skill->root->layout;
	char *reason;

	if (skill->root->untrusted)
		return xformat("the project is not listed in %s's %s", p->name,
			       p->loading.trusted);
	if ((reason = check_folders(skill, p)) ||
	    (reason = check_depth(skill->item, l, p->name)))
		return reason;
	if (skill->item->linked_folder && !l->linked_folder)
		return xformat("it is behind a link, which %s does not follow",
			       p->name);
	if (l->gitignore &&
	    is_gitignored(skill->listing->root, skill->item->path))
		return xformat(
			"the root's .gitignore lists it, and %s obeys that",
			p->name);
	return NULL;
}

static const char *broken_reason(int error)
{
	switch (error) {
	case 0:
		return "it is not a regular file";
	case ELOOP:
		return "it is a link that loops";
	case EACCES:
		return "it is a link that cannot be followed";
	default:
		return "it is a link that leads nowhere";
	}
}

/* Why the harness rejects the skill's file, or NULL. */
static char *check_file(const struct load_status *skill,
			const struct profile *p)
{
	const struct layout *l =
		skill->root ? &skill->root->layout : &p->loading.layout;
	const struct skill_file *f = skill->item->file;
	const struct loading *rules = &p->loading;

	if (!f)
		return xstrdup(broken_reason(skill->item->error));
	if (skill->item->shape == SHAPE_MISCASED && !l->any_case)
		return xformat("its file is called %s, and must be SKILL.md",
			       path_base(skill->item->path));
	if (skill->item->linked_file && !l->linked_file)
		return xformat("its SKILL.md is a symlink, which %s skips",
			       p->name);
	if (f->error)
		return xformat("it cannot be read: %s", strerror(f->error));
	if (rules->max_size && f->size > rules->max_size)
		return xformat("it is over %s's limit of %lld bytes", p->name,
			       (long long)rules->max_size);
	if (skill->faults && f->front.bare_returns)
		return xstrdup("its lines end in CR alone, not in LF");
	for (enum frontmatter_fault fault = 0; fault < FAULTS; fault++) {
		bool has_line = fault >= FAULT_COLON && fault <= FAULT_YAML &&
				f->front.line;

		if (skill->faults >> fault & 1)
			return xformat(has_line ? "%s (line %zu)" : "%s",
				       frontmatter_fault_text(fault),
				       f->front.line);
	}
	if (rules->max_name &&
	    (int64_t)strlen(skill->bare ? skill->bare : skill->name) >
		    rules->max_name)
		return xformat("its name is over %s's limit of %lld characters",
			       p->name, (long long)rules->max_name);
	return NULL;
}

static char *with_plugin(const struct load_status *skill,
			 const struct loading *l, const char *name)
{
	if (!name)
		return NULL;
	if (skill->root && skill->root->plugin && l->plugins.prefix)
		return xformat("%s:%s", skill->root->plugin, name);
	return xstrdup(name);
}

static void replace_bytes(char *text, const char *set, char with)
{
	for (; set && *text; text++)
		if (is_one_of(*text, set))
			*text = with;
}

static void set_names(struct load_status *skill, const struct loading *l,
		      bool use_front_matter)
{
	const struct inventory_item *item = skill->item;
	char *folder, *declared = NULL;
	const char *first, *second;

	if (skill->root && skill->root->layout.flat == FLAT_COMMAND) {
		/* A command in GROUP/NAME.md is GROUP:NAME. */
		folder = span_dup((struct span){
			item->path, strlen(item->path) - strlen(".md") });
		replace_bytes(folder, "/", ':');
	} else {
		folder = item_name(skill->listing, item);
		if (use_front_matter && item->file && item->file->front.name) {
			declared = xstrdup(item->file->front.name);
			replace_bytes(declared, l->replace, '-');
		}
	}
	first = l->by_folder || !declared ? folder : declared;
	second = l->by_folder ? declared : folder;
	skill->name = with_plugin(skill, l, first);
	if (!str_eq(skill->name, first))
		skill->bare = xstrdup(first);
	if (!str_eq(first, second))
		*(l->alias ? &skill->alias : &skill->wrong_name) =
			with_plugin(skill, l, second);
	if (!skill->wrong_name && declared &&
	    !str_eq(declared, item->file->front.name))
		skill->wrong_name = xstrdup(item->file->front.name);
	free(folder);
	free(declared);
}

static void check_disabled(struct load_status *skill,
			   const struct harness_config *h,
			   const struct harness_root *root,
			   bool use_front_matter)
{
	static const struct {
		enum load_state state;
		const char *text;
	} effects[] = {
		[EFFECT_OFF] = { LOAD_OFF, "it is kept from the model" },
		[EFFECT_USER_ONLY] = { LOAD_USER_ONLY,
				       "only the user can invoke it" },
		[EFFECT_REFUSED] = { LOAD_REFUSED,
				     "it is listed, but the call is refused" },
	};
	const struct skill_file *file = skill->item->file;
	struct disable_subject s = {
		.name = skill->name,
		.path = skill->path,
		.real = file->path,
		.root = root,
		.front = use_front_matter ? file->front.fields : NULL,
	};
	struct buf place = { 0 };
	const struct disable_rule *rule = find_disable_rule(h, &s, &place);

	if (rule)
		load_status_demote(skill, effects[rule->effect].state,
				   xformat("%s; see %s",
					   effects[rule->effect].text,
					   buf_str(&place)));
	else if (skill->item->shape == SHAPE_FLAT &&
		 root->layout.flat == FLAT_UNLISTED)
		load_status_demote(
			skill, LOAD_UNLISTED,
			xstrdup("a loose file loads by name, but is not "
				"listed"));
	buf_release(&place);
}

/* A README.md is no misplaced skill, but a file with a description may be. */
static bool is_skill(const struct harness_root *root,
		     const struct inventory_item *item)
{
	if (root && root->layout.flat == FLAT_COMMAND)
		return item->shape == SHAPE_FLAT;
	return item->shape != SHAPE_FLAT ||
	       (!item->depth && item->file &&
		json_get(item->file->front.fields, "description"));
}

bool load_status_init(struct load_status *skill, const struct harness_config *h,
		      const struct harness_root *root,
		      const struct root_listing *listing,
		      const struct inventory_item *item)
{
	const struct profile *p = h->profile;
	unsigned faults = item->file ? item->file->front.faults : 0;
	bool use_front_matter = !(faults & p->loading.disregard);
	struct buf where = { 0 };
	char *reason;

	if (!is_skill(root, item))
		return false;
	*skill = (struct load_status){ .listing = listing,
				       .item = item,
				       .root = root,
				       .faults = faults & p->loading.fatal };
	skill->path = path_join(listing->root, item->path);
	set_names(skill, &p->loading, use_front_matter);
	if (!root) {
		path_abbreviate(&where, listing->root);
		load_status_demote(
			skill, LOAD_FOREIGN,
			xformat("it is only in %s, which %s does not read",
				buf_str(&where), p->name));
	} else if (item->file && (reason = check_place(skill, p))) {
		load_status_demote(skill, LOAD_MISPLACED, reason);
	} else if ((reason = check_file(skill, p))) {
		load_status_demote(skill, LOAD_BROKEN, reason);
	} else {
		check_disabled(skill, h, root, use_front_matter);
	}
	buf_release(&where);
	return true;
}
