#include "agent/cli/operands.h"

#include <fcntl.h>
#include <unistd.h>

#include "agent/store/select.h"
#include "agent/store/signer.h"
#include "scanner/base/file.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"
#include "scanner/base/suggest.h"
#include "scanner/base/utf8.h"
#include "scanner/text/url.h"

int operand_choose(struct store *s, const char *text, struct version *v,
		   bool *numbered)
{
	char *cwd = getcwd(NULL, 0);
	int rc = select_version(s, cwd, text, v, numbered);

	if (rc < 0)
		rc = select_raise(s, cwd, text);
	free(cwd);
	return rc;
}

int operand_version(struct store *s, const char *text, struct version *v)
{
	bool numbered;

	return operand_choose(s, text, v, &numbered);
}

int operand_existing(struct store *s, const char *text, struct version *v)
{
	struct version removal;
	bool numbered;
	int rc = operand_choose(s, text, v, &numbered);

	if (rc < 0 || v->change != CHANGE_REMOVED)
		return rc;
	removal = *v;
	*v = (struct version){ 0 };
	if (numbered || !version_previous(s, &removal, v))
		rc = error_invalid(
			"%s@%lld is the %s's removal, and has no files",
			removal.name, (long long)removal.number,
			item_kind_noun(removal.kind));
	else
		log_note(
			"'%s' has been removed; this is version %lld, its last",
			v->name, (long long)v->number);
	version_release(&removal);
	return rc;
}

const struct tree_file *operand_file(const struct version *v,
				     const struct tree *tree, const char *name)
{
	const struct tree_file *f = tree_find(tree, name);

	if (!f) {
		struct suggestion near;

		suggestion_init(&near, name);
		EACH (other, *tree)
			suggest(&near, span_of(other->path));
		if (near.best[0])
			error_missing(
				"%s@%lld has no file '%s'; did you mean '%s'?",
				v->name, (long long)v->number, name, near.best);
		else
			error_missing("%s@%lld has no file '%s'; 'skilltrail "
				      "show --files' lists them",
				      v->name, (long long)v->number, name);
		return NULL;
	}
	if (f->type == TREE_LINK)
		error_invalid(
			"'%s' is a link to '%s', and has no content of its own",
			name, f->link);
	else if (f->type == TREE_LARGE)
		error_invalid(
			"'%s' is over the limit of 16 MiB, so only its hash "
			"is kept",
			name);
	else if (f->type == TREE_CREDENTIAL)
		error_invalid(
			"'%s' %s credentials, so only a keyed hash is kept",
			name, v->kind == KIND_SKILL ? "holds" : "may hold");
	else if (f->type == TREE_UNREAD)
		error_invalid(
			"'%s' could not be read, or is not a regular file",
			name);
	return tree_has_content(f) ? f : NULL;
}

char *operand_named_file(const struct version *v, char **operands, size_t count)
{
	char *absolute, *real, *name;
	const char *below;

	if (count > 1)
		return xstrdup(
			operands[1] +
			(span_starts(span_of(operands[1]), "./") ? 2 : 0));
	if (!strchr(operands[0], '/'))
		return NULL;
	absolute = path_from_cwd(operands[0]);
	real = absolute ? path_real_dir(absolute) : xstrdup("");
	name = strrchr(real, '@');
	if (name && span_number(span_of(name + 1), &(int64_t){ 0 }))
		*name = '\0';
	below = path_below(real, v->path);
	name = below && *below ? xstrdup(below) : NULL;
	free(absolute);
	free(real);
	return name;
}

char *operand_file_name(const struct version *v, char **operands, size_t count)
{
	char *name = operand_named_file(v, operands, count);

	return name ? name : xstrdup(version_main(v));
}

int operand_source_spec(struct store *s, const struct settings *settings,
			const char *text, struct source_spec *out)
{
	char *cwd = getcwd(NULL, 0);
	int rc = source_spec_parse(out, s, settings, cwd, text);

	free(cwd);
	return rc;
}

int operand_time(const char *option, const char *text, int64_t *time)
{
	struct span s = span_of(text);
	struct clock_text today = clock_local(clock_now(), "%Y-%m-%d");
	int64_t length;

	if (span_ends(s, " ago"))
		s.n -= strlen(" ago");
	if (span_is(s, "today"))
		s = span_of(today.s);
	if (span_is(s, "yesterday"))
		s = span_of("1 day");
	if (clock_parse_length(s, &length))
		*time = clock_now() - length;
	else if (!clock_parse(s, time))
		return error_invalid("%s takes an age such as 2h or 3d, "
				     "or a date such as 2026-03-01 or "
				     "2026-03-01T09:30, not '%s'",
				     option, text);
	return 0;
}

int input_bytes(const char *file, struct buf *out, size_t max)
{
	int fd = str_eq(file, "-") ? dup(STDIN_FILENO)
				   : open(file, O_RDONLY | O_CLOEXEC);
	int rc = 0;

	if (fd < 0 || file_read_fd(fd, out, max) < 0)
		rc = error_errno("cannot read '%s'", file);
	file_close(fd);
	return rc;
}

int input_text(const char *file, struct buf *out, size_t max)
{
	struct buf bytes = { 0 };
	int rc = input_bytes(file, &bytes, max);
	struct span text = buf_span(&bytes);

	if (rc == 0 && (rc = utf8_require(&text, file)) == 0)
		buf_add(out, text);
	buf_release(&bytes);
	return rc;
}

const char *input_keys(struct invocation *in, struct public_keys *keys)
{
	struct store *s;

	if (flag(in, "key"))
		return public_keys_read(keys, flag(in, "key")) < 0 ? NULL
								   : "given";
	EACH (key, in->settings.public_keys)
		PUSH(*keys, *key);
	if (keys->n)
		return "pinned";
	s = in->store ? in->store : store_open_reader(in->settings.state_dir);
	if (!s)
		return NULL;
	signer_history(s, keys);
	if (s != in->store)
		store_close(s);
	return "own";
}

void operand_source_text(const struct invocation *in,
			 const struct source_spec *source, struct buf *text)
{
	char *named, *path;

	if (source->kind != SOURCE_SPEC_FILE || in->confined)
		return;
	named = url_file_path(in->operands[0]);
	path = path_from_cwd(named ? named : in->operands[0]);
	if (!path || file_read(path, text, SOURCE_FILE_MAX) < 0)
		buf_resize(text, 0);
	free(named);
	free(path);
}
