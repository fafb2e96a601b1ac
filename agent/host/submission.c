#include "agent/host/submission.h"

#include <openssl/evp.h>

#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/harness/feed.h"

#define FILES_MAX 1000
#define PATH_BYTES 1024
#define NAME_BYTES 200
#define ID_BYTES 256

void submission_release(struct submission *s)
{
	EACH (f, s->files) {
		free(f->name);
		buf_release(&f->content);
	}
	free(s->files.v);
	free(s->harness);
	free(s->session);
	buf_release(&s->sources);
}

static int check_name(json_object *files, const char *name)
{
	struct span rest = span_of(name), part;
	bool sound = rest.n && rest.n <= PATH_BYTES && !span_ends(rest, "/");

	for (size_t i = 0; i < rest.n; i++)
		sound &= (unsigned char)name[i] >= ' ' && name[i] != 0x7f;
	while (sound && span_cut(&rest, '/', &part)) {
		char *above = span_dup((struct span){
			name, (size_t)(part.p - name) + part.n });
		bool clash =
			rest.n && json_object_object_get_ex(files, above, NULL);

		free(above);
		if (clash)
			return error_invalid("'%s' would lie within a file",
					     name);
		sound = part.n && part.n <= NAME_BYTES &&
			!span_in(part, ". ..");
	}
	if (sound)
		return 0;
	return error_invalid(
		"'%.200s' is no name for a file: it must be relative, "
		"without '.', '..' or control characters, and at most "
		"%d bytes, %d in each part",
		name, PATH_BYTES, NAME_BYTES);
}

static bool decode_base64(struct buf *out, struct span text)
{
	size_t padding = span_ends(text, "==") ? 2 : span_ends(text, "=");

	for (size_t i = 0; i < text.n - padding; i++)
		if (!is_alnum(text.p[i]) && !is_one_of(text.p[i], "+/"))
			return false;
	if (text.n % 4 ||
	    EVP_DecodeBlock((unsigned char *)buf_room(out, text.n),
			    (const unsigned char *)text.p, (int)text.n) < 0)
		return false;
	buf_resize(out, text.n / 4 * 3 - padding);
	return true;
}

/* Unknown fields are refused: a misspelt "sources" would lose the lineage. */
static int check_fields(json_object *o, const char *what, const char *known)
{
	if (!json_object_is_type(o, json_type_object))
		return 0;
	JSON_FIELDS (it, o)
		if (!str_in(it.key, known))
			return error_invalid("a %s has no field '%.100s'", what,
					     it.key);
	return 0;
}

static int add_file(struct submission *s, const char *name, json_object *o)
{
	struct submitted f = { .name = xstrdup(name),
			       .executable = json_true(o, "executable") };
	const char *field = json_str(o, "") ? "" : "text";
	json_object *mode = json_get(o, "executable");
	int rc = 0;

	if (check_fields(o, "file", "text base64 executable") < 0)
		rc = -1;
	else if (mode && !json_object_is_type(mode, json_type_boolean))
		rc = error_invalid("\"executable\" takes true or false");
	else if (json_str(o, field) && !json_get(o, "base64"))
		buf_add(&f.content, json_text(o, field));
	else if (json_get(o, "text") || !json_str(o, "base64"))
		rc = error_invalid(
			"'%s' must be a string, or have either \"text\" "
			"or \"base64\"",
			name);
	else if (!decode_base64(&f.content, json_text(o, "base64")))
		rc = error_invalid("the \"base64\" of '%s' is not valid", name);
	PUSH(s->files, f);
	return rc;
}

static int read_files(struct submission *s, json_object *files)
{
	if (!json_object_object_get_ex(files, SKILL_FILE, NULL))
		return error_invalid("\"files\" must be an object that has "
				     "a \"" SKILL_FILE "\"");
	if (json_object_object_length(files) > FILES_MAX)
		return error_invalid("a version can have at most %d files",
				     FILES_MAX);
	JSON_FIELDS (it, files)
		if (check_name(files, it.key) < 0 ||
		    add_file(s, it.key, it.val) < 0)
			return -1;
	return 0;
}

/* Takes over `o`. */
static void add_line(const struct submission *s, const char *type,
		     json_object *o, struct buf *lines)
{
	json_set_str(o, "type", type);
	json_set_str(o, "harness", s->harness);
	json_set_str(o, "session", s->session);
	buf_add(lines, json_dump(o));
	buf_addc(lines, '\n');
	json_object_put(o);
}

void submission_add_write(const struct submission *s, const char *path,
			  struct buf *lines)
{
	json_object *o = json_object_new_object();

	json_set_str(o, "path", path);
	add_line(s, "write", o, lines);
}

static int add_source(struct submission *s, json_object *source, size_t index)
{
	size_t start = s->sources.n;
	struct feed_line line;
	int rc;

	if (!json_object_is_type(source, json_type_object))
		return error_invalid("sources[%zu] is not an object", index);
	add_line(s, "source", json_object_get(source), &s->sources);
	rc = feed_line_parse(&line, span_skip(buf_span(&s->sources), start));
	if (rc < 0) {
		char *message = error_take_message();

		error_invalid("sources[%zu]: %s", index, message);
		free(message);
	}
	json_object_put(line.record);
	return rc;
}

static int read_sources(struct submission *s, json_object *sources)
{
	if (sources && !json_object_is_type(sources, json_type_array))
		return error_invalid("\"sources\" must be an array");
	JSON_EACH (it, sources)
		if (add_source(s, it.v, it.i) < 0)
			return -1;
	return 0;
}

static int read_id(json_object *o, const char *key, char **id)
{
	struct span text = json_text(o, key);

	if (!json_get(o, key))
		return 0;
	if (!text.n || text.n > ID_BYTES || strlen(text.p) != text.n)
		return error_invalid("\"%s\" must be a string of 1 to %d bytes",
				     key, ID_BYTES);
	str_set(id, text.p);
	return 0;
}

/* Refuses a key with a NUL, which json-c would cut short. `json` is valid. */
static int check_keys(struct span json)
{
	bool nul = false; /* in the last string */
	bool quoted = false;

	for (size_t i = 0; i < json.n; i++) {
		if (json.p[i] == '"') {
			quoted = !quoted;
			nul &= !quoted;
		} else if (json.p[i] == '\\') {
			nul |= span_starts(span_skip(json, ++i), "u0000");
		} else if (json.p[i] == ':' && nul && !quoted) {
			return error_invalid("a name in the body holds a NUL");
		}
	}
	return 0;
}

int submission_parse(struct submission *s, struct span body)
{
	struct digest hash = digest_of(body);
	const char *cause = NULL;
	json_object *o = json_parse(body, &cause);
	bool failed;

	/* The default session is the body's hash, which a retry shares. */
	*s = (struct submission){
		.harness = xstrdup("api"),
		.session = xformat("%.16s", digest_hex(&hash).s),
	};
	if (!o)
		return error_invalid("the body is not a JSON object: %s",
				     cause);
	failed = check_keys(body) < 0 ||
		 check_fields(o, "version", "files sources session harness") <
			 0 ||
		 read_id(o, "harness", &s->harness) < 0 ||
		 read_id(o, "session", &s->session) < 0 ||
		 read_files(s, json_get(o, "files")) < 0 ||
		 read_sources(s, json_get(o, "sources")) < 0;
	json_object_put(o);
	return failed ? -1 : 0;
}
