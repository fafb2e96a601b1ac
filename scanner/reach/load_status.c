#include "scanner/reach/load_status.h"

#include <errno.h>

#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"
#include "scanner/git/excludes.h"
#include "scanner/load/disable.h"
#include "scanner/reach/plugin_skill.h"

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

/* One ignore file on the way from the root to a skill. */
struct ignore_file {
	char *path;
	size_t start; /* of what lies below its folder, in the skill's path */
	struct git_excludes patterns;
};

struct ignore_files {
	struct ignore_file *v;
	size_t n, cap;
};

static void add_ignore_file(struct ignore_files *list,
			    const struct load_status *skill, size_t start,
			    const char *name)
{
	struct ignore_file f = { .start = start };
	struct buf text = { 0 };

	f.path = xformat("%s/%.*s%s", skill->listing->root, (int)start,
			 skill->item->path, name);
	file_read(f.path, &text, MIB);
	git_excludes_add(&f.patterns, buf_span(&text));
	PUSH(*list, f);
	buf_release(&text);
}

/* The ignore file that lists the skill or a folder above it, or NULL. */
static char *find_ignore_file(const struct load_status *skill,
			      const struct strings *others)
{
	const char *path = skill->item->path;
	struct ignore_files list = { 0 };
	char *found = NULL;

	for (size_t start = 0, end = 0; !found && path[end]; start = end + 1) {
		enum git_exclusion result = GIT_UNDECIDED;
		char *so_far;

		end = start + strcspn(path + start, "/");
		so_far = span_dup((struct span){ path, end });
		add_ignore_file(&list, skill, start, ".gitignore");
		EACH (name, *others)
			add_ignore_file(&list, skill, start, *name);
		for (size_t i = list.n; !result && i-- > 0;) {
			result = git_excludes_match(&list.v[i].patterns,
						    so_far + list.v[i].start,
						    path[end]);
			if (result == GIT_EXCLUDED)
				found = xstrdup(list.v[i].path);
		}
		free(so_far);
	}
	EACH (f, list) {
		free(f->path);
		git_excludes_release(&f->patterns);
	}
	free(list.v);
	return found;
}

static char *check_ignored(const struct load_status *skill,
			   const struct profile *p)
{
	char *file = find_ignore_file(skill, &p->loading.ignore_files);
	char *reason =
		file ? xformat("the root's %s lists it, and %s obeys that",
			       path_below(file, skill->listing->root), p->name)
		     : NULL;

	free(file);
	return reason;
}

static bool really_below(const char *real, const char *dir)
{
	char *top = path_real(dir);
	bool below = path_below(real, top);

	free(top);
	return below;
}

static bool leaves_root(const struct load_status *skill,
			const struct harness_config *h)
{
	char *real = path_real_dir(skill->path);
	bool inside = really_below(real, skill->listing->root);

	EACH (dir, h->link_targets)
		inside = inside || really_below(real, *dir);
	free(real);
	return !inside;
}

static bool leaves_skill(const struct load_status *skill)
{
	char *dir = xstrdup(skill->path);
	bool inside =
		path_up(dir) && really_below(skill->item->file->path, dir);

	free(dir);
	return !inside;
}

static bool is_skipped(const struct layout *l, const char *name)
{
	EACH (skip, l->skip)
		if (strcasecmp(*skip, name) == 0)
			return true;
	return false;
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
		else if (strings_match(&p->loading.skip, name) ||
			 is_skipped(&skill->root->layout, name) ||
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
	if (l->flat == FLAT_COMMAND)
		return item->shape == SHAPE_FLAT && item->beside_skill
			       ? xformat("it is beside a SKILL.md, so %s takes "
					 "it for a part of that skill",
					 harness)
			       : NULL;
	if (item->shape == SHAPE_FLAT) {
		if (l->flat && !item->depth)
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
			 const struct harness_config *h)
{
	const struct layout *l = &skill->root->layout;
	const struct profile *p = h->profile;
	const char *variable = skill->root->off_by;
	char *reason;

	if (skill->root->untrusted)
		return xstrdup(h->distrust);
	if (variable)
		return xformat(
			"%s does not read this root while %.*s is set", p->name,
			(int)span_word(span_skip(span_of(variable), 2), "_").n,
			variable + 2);
	if ((reason = check_folders(skill, p)) ||
	    (reason = check_depth(skill->item, l, p->name)))
		return reason;
	if (skill->item->linked_folder && !l->linked_folder)
		return xformat("it is behind a link, which %s does not follow",
			       p->name);
	if (skill->item->linked_folder && l->linked_folder == FOLLOW_INSIDE &&
	    leaves_root(skill, h))
		return xformat("it is behind a link that leaves the root, "
			       "which %s does not follow",
			       p->name);
	return l->gitignore ? check_ignored(skill, p) : NULL;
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

static int64_t count_characters(const char *text)
{
	int64_t n = 0;

	for (; *text; text++)
		n += !utf8_continues(*text);
	return n;
}

char *load_content_problem(const struct profile *p,
			   const struct frontmatter *front, unsigned faults,
			   int64_t size)
{
	const struct loading *rules = &p->loading;
	const char *description = json_str(front->fields, "description");

	if (rules->max_size && size > rules->max_size)
		return xformat("it is over %s's limit of %lld bytes", p->name,
			       (long long)rules->max_size);
	if (faults && front->bare_returns)
		return xstrdup("its lines end in CR alone, not in LF");
	for (enum frontmatter_fault fault = 0; fault < FAULTS; fault++) {
		bool has_line = fault >= FAULT_COLON && fault <= FAULT_YAML &&
				front->line;

		if (faults >> fault & 1)
			return xformat(has_line ? "%s (line %zu)" : "%s",
				       frontmatter_fault_text(fault),
				       front->line);
	}
	if (rules->description_limit && description &&
	    count_characters(description) > rules->description_limit)
		return xformat(
			"its description is over %s's limit of %lld characters",
			p->name, (long long)rules->description_limit);
	return NULL;
}

/* Why the harness rejects the skill's file, or NULL. */
static char *check_file(const struct load_status *skill,
			const struct profile *p)
{
	const struct layout *l =
		skill->root ? &skill->root->layout : &p->loading.layout;
	const struct skill_file *f = skill->item->file;
	const struct loading *rules = &p->loading;
	const char *name = skill->bare ? skill->bare : skill->name;
	char *reason;

	if (!f)
		return xstrdup(broken_reason(skill->item->error));
	if (skill->item->shape == SHAPE_MISCASED && !l->any_case &&
	    l->flat != FLAT_COMMAND)
		return xformat("its file is called %s, and must be SKILL.md",
			       path_base(skill->item->path));
	if (skill->item->linked_file && !l->linked_file)
		return xformat("its SKILL.md is a symlink, which %s skips",
			       p->name);
	if (skill->item->linked_file && l->linked_file == FOLLOW_INSIDE &&
	    leaves_skill(skill))
		return xformat("its SKILL.md is a symlink that leaves its "
			       "folder, which %s skips",
			       p->name);
	if (f->error)
		return xformat("it cannot be read: %s", strerror(f->error));
	if ((reason = load_content_problem(p, skill->front, skill->faults,
					   f->size)))
		return reason;
	if (rules->max_name && count_characters(name) > rules->max_name)
		return xformat("its name is over %s's limit of %lld characters",
			       p->name, (long long)rules->max_name);
	if (strings_match(&rules->bad_names, name))
		return xformat(
			"its name has a character that %s does not allow there",
			p->name);
	return NULL;
}

static void replace_bytes(char *text, const char *set, char with)
{
	for (; set && *text; text++)
		if (is_one_of(*text, set))
			*text = with;
}

/* GROUP/NAME.md and GROUP/NAME/SKILL.md are both GROUP:NAME. */
static char *command_name(const struct load_status *skill)
{
	struct span path = span_of(skill->item->path);
	char *name;

	if (!skill->item->depth)
		return item_name(skill->listing, skill->item);
	path.n = span_find_last(path,
				skill->item->shape == SHAPE_FLAT ? "." : "/");
	name = span_dup(path);
	replace_bytes(name, "/", ':');
	return name;
}

static void set_names(struct load_status *skill, const struct loading *l,
		      bool use_front_matter)
{
	const struct inventory_item *item = skill->item;
	char *folder, *declared = NULL;
	const char *first, *second;

	if (skill->root && skill->root->layout.flat == FLAT_COMMAND) {
		folder = command_name(skill);
	} else {
		folder = item_name(skill->listing, item);
		if (use_front_matter && item->file && skill->front->name) {
			declared = xstrdup(skill->front->name);
			replace_bytes(declared, l->replace, '-');
		}
	}
	first = l->by_folder || !declared ? folder : declared;
	second = l->by_folder ? declared : folder;
	skill->name = xstrdup(first);
	if (!str_eq(first, second))
		str_set(l->alias ? &skill->alias : &skill->wrong_name, second);
	if (!skill->wrong_name && declared &&
	    !str_eq(declared, skill->front->name))
		skill->wrong_name = xstrdup(skill->front->name);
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
		.front = use_front_matter ? skill->front->fields : NULL,
	};
	struct buf place = { 0 };
	const struct disable_rule *rule =
		disable_find(h, &h->profile->loading.off, &s, &place);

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
		return item->shape != SHAPE_BROKEN;
	return item->shape != SHAPE_FLAT ||
	       (!item->depth && item->file &&
		json_get(item->file->front.fields, "description"));
}

bool load_status_init(struct load_status *skill, const struct harness_config *h,
		      const struct harness_root *root,
		      const struct root_listing *listing,
		      const struct inventory_item *item, unsigned mended)
{
	const struct profile *p = h->profile;
	const struct frontmatter *front =
		item->file ? skill_file_front(item->file, &p->loading.dialect)
			   : NULL;
	unsigned faults = front ? front->faults & ~mended : 0;
	bool use_front_matter = !(faults & p->loading.disregard);
	struct buf where = { 0 };
	char *reason;

	if (!(p->loading.known || h->repository) || !is_skill(root, item) ||
	    !plugin_root_holds(root, item))
		return false;
	*skill = (struct load_status){ .listing = listing,
				       .item = item,
				       .root = root,
				       .front = front,
				       .faults = faults & p->loading.fatal };
	skill->path = path_join(listing->root, item->path);
	set_names(skill, &p->loading, use_front_matter);
	plugin_skill_rename(skill, h);
	if (!root) {
		path_abbreviate(&where, listing->root);
		load_status_demote(
			skill, LOAD_FOREIGN,
			xformat("it is only in %s, which %s does not read",
				buf_str(&where), p->name));
	} else if (item->file && (reason = check_place(skill, h))) {
		load_status_demote(skill, LOAD_MISPLACED, reason);
	} else if ((reason = check_file(skill, p))) {
		load_status_demote(skill, LOAD_BROKEN, reason);
	} else {
		check_disabled(skill, h, root, use_front_matter);
		plugin_skill_check(skill, h,
				   use_front_matter ? skill->front->fields
						    : NULL);
	}
	buf_release(&where);
	return true;
}
