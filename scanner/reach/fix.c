/*
 * A command is offered only if it cures all of a finding. Several harnesses may
 * get the same command, or two commands for one file, so each command must be
 * harmless when it runs twice, or after another.
 */
#include "scanner/reach/fix.h"

#include <fcntl.h>

#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"

#include "scanner/shell/shell.h"
#include "scanner/tree/listing.h"

/* Each % in the format takes the next word, quoted if need be. */
static char *command(const char *format, const char *const *words)
{
	struct buf out = { 0 }, shown = { 0 };

	for (; *format; format++) {
		struct span word = span_of(*format == '%' ? *words++ : NULL);

		if (*format != '%')
			buf_addc(&out, *format);
		else if (span_word(word, "/._-").n < word.n)
			shell_quote(&out, word);
		else
			buf_add(&out, word);
	}
	/* What has to be escaped to be shown would not work when pasted. */
	utf8_escape(&shown, buf_span(&out));
	if (shown.n != out.n || span_has(buf_span(&out), "\t"))
		buf_release(&out);
	buf_release(&shown);
	return out.p;
}

#define COMMAND(format, ...) \
	command(format, (const char *const[]){ __VA_ARGS__ })

static char *parent_of(const char *path)
{
	char *dir = xstrdup(path);

	path_up(dir);
	return dir;
}

static bool exists(const char *path)
{
	struct stat st;

	return file_lstat(path, &st) == 0;
}

/*
 * Would the file be offered by `name`, from NAME/SKILL.md in `root`? With
 * `mended`, the file's fatal faults are taken to be gone.
 */
static bool would_load(const struct load_status *skill,
		       const struct harness_config *h,
		       const struct harness_root *root, const char *name,
		       bool mended)
{
	struct root_listing listing = { .root = root->path };
	struct inventory_item item = { .path = path_join(name, SKILL_FILE),
				       .file = skill->item->file,
				       .depth = 1,
				       .outer = -1 };
	struct load_status status;
	bool loads = false;

	if (load_status_init(&status, h, root, &listing, &item,
			     mended ? skill->faults : 0)) {
		loads = status.state == LOAD_OFFERED &&
			(str_eq(status.name, name) ||
			 str_eq(status.alias, name));
		load_status_release(&status);
	}
	free(item.path);
	return loads;
}

/* How many leading components two absolute paths have in common. */
static size_t shared_depth(const char *a, const char *b)
{
	struct span left = span_of(a), right = span_of(b), x, y;
	size_t depth = 0;

	while (span_cut(&left, '/', &x) && span_cut(&right, '/', &y) &&
	       span_eq(x, y))
		depth++;
	return depth;
}

/* A project's skill stays with the project, and the user's with the user. */
static bool is_better(const struct harness_root *a,
		      const struct harness_root *b, const char *from)
{
	size_t near_a = shared_depth(a->path, from);
	size_t near_b = shared_depth(b->path, from);

	if (near_a != near_b)
		return near_a > near_b;
	if (a->project != b->project)
		return !a->project;
	return a->project &&
	       shared_depth(a->path, a->path) < shared_depth(b->path, b->path);
}

/* Can a skill be put in the root? Not if a file or broken link has its name. */
static bool takes_skills(const struct harness_root *root)
{
	struct stat st;

	if (root->plugin || root->file || root->untrusted || root->off_by ||
	    root->layout.linked_folder == FOLLOW_INSIDE ||
	    root->layout.flat == FLAT_COMMAND)
		return false;
	return file_stat(root->path, &st) == 0 ? S_ISDIR(st.st_mode)
					       : !exists(root->path);
}

/* Copies or links the skill into the best of the harness's roots. */
static char *bring_into_root(const struct load_status *skill,
			     const struct harness_config *h, const char *name)
{
	const struct inventory_item *item = skill->item;
	const char *file = item->linked_file ? item->file->path : skill->path;
	const struct harness_root *root = NULL;
	char *from, *to, *to_file, *fix = NULL;
	const char *options;

	EACH (other, h->roots)
		if ((!root || is_better(other, root, skill->listing->root)) &&
		    takes_skills(other))
			root = other;
	if (!root || strchr(name, '/') ||
	    !would_load(skill, h, root, name, false))
		return NULL;
	from = parent_of(file);
	to = path_join(root->path, name);
	to_file = path_join(to, SKILL_FILE);
	/* A project's link is relative, so that it works in every checkout. */
	options = root->project ? "-sr" : "-s";
	if (exists(to))
		fix = NULL;
	else if (item->shape == SHAPE_FLAT || !item->depth)
		fix = COMMAND("[ -e % ] || { mkdir -p % && cp % %; }", to_file,
			      to, skill->path, to_file);
	else if (str_eq(path_base(file), SKILL_FILE) &&
		 root->layout.linked_folder)
		fix = exists(root->path)
			      ? COMMAND("[ -e % ] || ln % % %", to, options,
					from, to)
			      : COMMAND("[ -e % ] || { mkdir -p % && ln % % %; "
					"}",
					to, root->path, options, from, to);
	free(from);
	free(to);
	free(to_file);
	return fix;
}

/* Is `dir` a real folder with just one name in it? */
static bool has_one_entry(const char *dir)
{
	int fd = open(dir, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	struct listing names = { 0 };
	bool alone = fd >= 0 && listing_read(&names, fd) == 0 && names.n == 1;

	listing_release(&names);
	file_close(fd);
	return alone;
}

static char *replace_linked_file(const struct load_status *skill)
{
	const char *real = skill->item->file->path;
	char *dir = parent_of(skill->path), *target = parent_of(real), *fix;

	/* Once the folder is a link, the same path leads to the real file. */
	if (str_eq(path_base(real), SKILL_FILE) && skill->item->depth &&
	    has_one_entry(dir))
		fix = COMMAND("[ ! -L % ] || { rm % && rmdir % && ln -s % %; }",
			      skill->path, skill->path, dir, target, dir);
	else
		fix = COMMAND("[ ! -L % ] || cp --remove-destination % %",
			      skill->path, real, skill->path);
	free(dir);
	free(target);
	return fix;
}

/* Between the two --- lines, "key: a: b" becomes a folded scalar. */
#define FOLD_VALUES                                      \
	"sed -i -E '0,/---/b; /^---\\s*$/,$b; "          \
	"s/^(\\w[^:]*): +([^\"'\\''|>[{ ].*:(\\s.*)?)$/" \
	"\\1: >-\\n \\2/' %"

/* Mends a file whose front matter has one fatal fault. */
static char *mend_text(const char *path, unsigned faults)
{
	char *scratch, *fix = NULL;

	if (faults == 1U << FAULT_BOM)
		return COMMAND("LC_ALL=C sed -i '1s/^\\xef\\xbb\\xbf//' %",
			       path);
	if (faults == 1U << FAULT_LATE)
		return COMMAND("sed -i '/---/,$!d; 0,/---/s/^\\s*//' %", path);
	if (faults == 1U << FAULT_COLON)
		return COMMAND(FOLD_VALUES, path);
	/* To grep -I, UTF-16 is binary. Converting twice would ruin it. */
	scratch = xformat("%s.utf8", path);
	if (faults == 1U << FAULT_UTF16 && !exists(scratch))
		fix = COMMAND("grep -qI . % || { iconv -f UTF-16 -t UTF-8 "
			      "-o % % && cp % % && rm %; }",
			      path, scratch, path, scratch, path, scratch);
	free(scratch);
	return fix;
}

char *fix_command(const struct load_status *skill,
		  const struct harness_config *h, const char *name)
{
	char *dir, *to, *fix;
	bool miscased, linked;

	if (!skill->item->file || (skill->root && skill->root->untrusted))
		return NULL;
	if (!skill->root || skill->state == LOAD_MISPLACED)
		return bring_into_root(skill, h, name);
	miscased = skill->item->shape == SHAPE_MISCASED &&
		   !skill->root->layout.any_case;
	linked = skill->item->linked_file &&
		 skill->root->layout.linked_file != FOLLOW_ALL;
	if (skill->state != LOAD_BROKEN ||
	    miscased + linked + (skill->faults != 0) != 1 ||
	    !would_load(skill, h, skill->root, name, true))
		return NULL;
	if (linked)
		return replace_linked_file(skill);
	if (!miscased)
		return mend_text(skill->item->file->path, skill->faults);
	dir = parent_of(skill->path);
	to = path_join(dir, SKILL_FILE);
	fix = exists(to) ? NULL
			 : COMMAND("[ -e % ] || mv % %", to, skill->path, to);
	free(dir);
	free(to);
	return fix;
}

char *compare_command(const struct load_status *a, const struct load_status *b)
{
	bool folders =
		a->item->shape != SHAPE_FLAT && b->item->shape != SHAPE_FLAT;
	char *left = parent_of(a->path), *right = parent_of(b->path);
	char *result = folders ? COMMAND("diff -ru % %", left, right)
			       : COMMAND("diff -u % %", a->path, b->path);

	free(left);
	free(right);
	return result;
}
