#include "agent/store/label.h"

#include "agent/store/sql.h"
#include "scanner/base/path.h"
#include "scanner/shell/shell.h"

#define PLAIN_NAME_MAX 64
#define PLAIN_PATH_MAX 200
#define NAME_MARKS "-_.:"
#define PATH_MARKS NAME_MARKS "/@+"

#define NAMED                                                                 \
	"FROM entry INDEXED BY entry_name WHERE type = 'version' AND name = " \
	"?1"

bool name_is_shared(struct store *s, const char *name)
{
	return sql_int(s,
		       "SELECT (SELECT min(skill) " NAMED ") != "
		       "(SELECT max(skill) " NAMED ")",
		       TEXT(name));
}

static void add_path(struct buf *out, const char *path)
{
	buf_adds(out, " (");
	path_abbreviate(out, path);
	buf_addc(out, ')');
}

static bool is_single_file(struct store *s, const char *path)
{
	struct version v;
	bool single = version_at_path(s, path, &v) && v.kind != KIND_SKILL;

	version_release(&v);
	return single;
}

void label_path(struct buf *out, struct store *s, const char *name,
		const char *path)
{
	if (name_is_shared(s, name) || is_single_file(s, path))
		add_path(out, path);
}

void label_path_of(struct buf *out, struct store *s, int64_t skill)
{
	struct version v = { 0 };

	if (skill && version_latest(s, skill, &v) && v.kind == KIND_SKILL)
		label_path(out, s, v.name, v.path);
	version_release(&v);
}

void label_name(struct buf *out, struct store *s, const char *name,
		const char *path)
{
	buf_adds(out, name);
	label_path(out, s, name, path);
}

void label_version(struct buf *out, struct store *s, const struct version *v)
{
	buf_addf(out, "%s@%lld", v->name, (long long)v->number);
	label_path(out, s, v->name, v->path);
}

/* The locator of a skill is NAME@N, with the name that it had then. */
static void label_skill_source(struct buf *out, struct store *s,
			       const struct cited *source)
{
	char *name = xstrdup(source->locator), *at = strrchr(name, '@');
	struct version v = { 0 };

	path_abbreviate(out, source->locator);
	if (at)
		*at = '\0';
	if (name_is_shared(s, name) && version_latest(s, source->skill, &v))
		add_path(out, v.path);
	version_release(&v);
	free(name);
}

/* So many digits of a commit's id are shown, as in git. */
#define ABBREVIATION 7

struct span revision_id(const struct pack *revision)
{
	struct span id = span_of(revision->revision ? revision->revision
						    : revision->commit);

	if (id.n >= 40 && strspn(id.p, "0123456789abcdef") == id.n)
		id.n = ABBREVIATION;
	return id;
}

void label_revision(struct buf *out, const struct pack *revision)
{
	struct span id = revision_id(revision);

	buf_addf(out, "%s@%lld", revision->name, (long long)revision->number);
	if (id.n)
		buf_addf(out, " (%.*s)", (int)id.n, id.p);
}

void label_source(struct buf *out, struct store *s, const struct cited *source)
{
	struct version v = { 0 };

	if (source->skill && source->kind == SOURCE_SKILL) {
		label_skill_source(out, s, source);
	} else if (source->skill &&
		   version_get(s, source->skill, source->version, &v)) {
		path_abbreviate(out, v.path);
		buf_addf(out, "@%lld", (long long)v.number);
	} else {
		path_abbreviate(out, source->locator);
	}
	version_release(&v);
}

void label_through(struct buf *out, const struct input *through)
{
	if (!through->locator)
		return;
	buf_adds(out, " via ");
	path_abbreviate(out, through->locator);
}

void describe_source_path(json_object *o, struct store *s, int64_t skill)
{
	struct version v = { 0 };

	if (skill && version_latest(s, skill, &v)) {
		json_set_str(o, "path", v.path);
		json_set_str(o, "item_kind", item_kind_name(v.kind));
	}
	version_release(&v);
}

void item_count_add(struct item_count *count, enum item_kind kind)
{
	count->skills += kind == KIND_SKILL;
	count->others += kind != KIND_SKILL;
}

void label_count(struct buf *out, struct item_count count)
{
	if (count.skills || !count.others)
		buf_addf(out, "%lld skill%s%s", (long long)count.skills,
			 plural(count.skills), count.others ? " and " : "");
	if (count.others)
		buf_addf(out, "%lld %sfile%s", (long long)count.others,
			 count.skills ? "other " : "", plural(count.others));
}

static bool is_plain(const char *text, const char *marks, size_t most)
{
	size_t n = 0;

	while (is_alnum(text[n]) || is_one_of(text[n], marks))
		n++;
	return !text[n] && n <= most;
}

void label_word(struct buf *out, const char *text)
{
	if (*text && is_plain(text, PATH_MARKS, SIZE_MAX))
		buf_adds(out, text);
	else
		shell_quote(out, span_of(text));
}

void label_operand(struct buf *out, struct store *s, const char *name,
		   const char *path)
{
	const char *below = path_home() ? path_below(path, path_home()) : NULL;

	if (*name != '-' && !name_is_shared(s, name) &&
	    !is_single_file(s, path)) {
		label_word(out, name);
	} else {
		buf_adds(out, below ? "~/" : "");
		label_word(out, below ? below : path);
	}
}

bool name_is_plain(const char *name)
{
	return is_plain(name, NAME_MARKS, PLAIN_NAME_MAX);
}

bool path_is_plain(const char *path)
{
	const char *below = path_home() ? path_below(path, path_home()) : NULL;

	return is_plain(below ? below : path, PATH_MARKS, PLAIN_PATH_MAX);
}
