#include "scanner/rule/sarif.h"

#include "scanner/base/digest.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/base/percent.h"
#include "scanner/base/utf8.h"
#include "scanner/text/diff.h"

#define FILE_MAX (16 << 20)

static json_object *run_of(json_object *log)
{
	return json_at(json_get(log, "runs"), 0);
}

json_object *sarif_new(void)
{
	json_object *log = json_object_new_object(), *run, *driver, *invocation;

	json_set_str(log, "$schema",
		     "https://json.schemastore.org/sarif-2.1.0.json");
	json_set_str(log, "version", "2.1.0");
	run = json_add_object(json_set_array(log, "runs"));
	driver = json_set_object(json_set_object(run, "tool"), "driver");
	json_set_str(driver, "name", "skilltrail");
	json_set_array(driver, "rules");
	invocation = json_add_object(json_set_array(run, "invocations"));
	json_set_bool(invocation, "executionSuccessful", true);
	json_set_array(invocation, "toolExecutionNotifications");
	json_set_str(run, "columnKind", "unicodeCodePoints");
	json_set_array(run, "results");
	return log;
}

static void set_text(json_object *o, const char *name, const char *text)
{
	json_set_str(json_set_object(o, name), "text", text);
}

void sarif_add_rule(json_object *log, const char *id, const char *summary,
		    const char *help)
{
	json_object *rule =
		json_add_object(json_get(run_of(log), "tool.driver.rules"));

	json_set_str(rule, "id", id);
	set_text(rule, "shortDescription", summary);
	set_text(rule, "fullDescription", summary);
	set_text(rule, "help", help ? help : summary);
}

/* A name in a message must not become a link, which is written [text](URI). */
static void set_message(json_object *o, const char *message)
{
	struct buf text = { 0 };

	for (const char *c = message; *c; c++) {
		if (*c == '(' && c > message && c[-1] == ']')
			buf_addc(&text, ' ');
		buf_addc(&text, *c);
	}
	set_text(o, "message", buf_str(&text));
	buf_release(&text);
}

static void set_uri(json_object *place, const struct sarif_result *r)
{
	const char *below = r->base ? path_below(r->path, r->base) : NULL;
	struct buf uri = { 0 };

	buf_adds(&uri, below ? "" : "file://");
	percent_encode(&uri, span_of(below ? below : r->path),
		       " !\"#$&'()*+,:;<=>?@[\\]^`{|}");
	json_set_str(json_set_object(place, "artifactLocation"), "uri",
		     buf_str(&uri));
	buf_release(&uri);
}

/* Adds nothing if the file no longer has that line. */
static void read_line(struct buf *out, const char *path, int64_t number)
{
	struct buf bytes = { 0 };
	struct lines lines;

	file_read(path, &bytes, FILE_MAX);
	lines_init(&lines, buf_span(&bytes));
	if ((size_t)number <= lines.n)
		utf8_repair(out, utf8_skip_bom(line_text(lines.v[number - 1])));
	lines_release(&lines);
	buf_release(&bytes);
}

static void set_region(json_object *place, int64_t number, struct span line)
{
	json_object *region = json_set_object(place, "region");
	int64_t characters = 0;

	for (size_t i = 0; i < line.n; i++)
		characters += !utf8_continues(line.p[i]);
	json_set_int(region, "startLine", number);
	json_set_int(region, "startColumn", 1);
	json_set_int(region, "endLine", number);
	json_set_int(region, "endColumn", 1 + characters);
}

/* GitHub joins this with the rule and the file, to follow a line that moves. */
static void set_fingerprint(json_object *o, const char *key, struct span line)
{
	struct buf what = { 0 };
	struct digest hash;

	buf_addf(&what, "%s\n", key ? key : "");
	buf_add(&what, span_trim(line));
	hash = digest_of(buf_span(&what));
	buf_resize(&what, 0);
	buf_addf(&what, "%.16s:1", digest_hex(&hash).s);
	json_set_str(json_set_object(o, "partialFingerprints"),
		     "primaryLocationLineHash", buf_str(&what));
	buf_release(&what);
}

json_object *sarif_add_result(json_object *log, const struct sarif_result *r)
{
	json_object *o = json_add_object(json_get(run_of(log), "results"));
	json_object *place =
		json_set_object(json_add_object(json_set_array(o, "locations")),
				"physicalLocation");
	int64_t number = MAX(r->line, 1);
	struct buf line = { 0 };

	read_line(&line, r->path, number);
	json_set_str(o, "ruleId", r->rule);
	json_set_str(o, "level", r->level);
	set_message(o, r->message);
	set_uri(place, r);
	set_region(place, number, buf_span(&line));
	set_fingerprint(o, r->key, buf_span(&line));
	buf_release(&line);
	return o;
}

void sarif_add_failure(json_object *log, const char *message)
{
	json_object *invocation =
		json_at(json_get(run_of(log), "invocations"), 0);
	json_object *note = json_add_object(
		json_get(invocation, "toolExecutionNotifications"));

	json_set_bool(invocation, "executionSuccessful", false);
	json_set_str(note, "level", "error");
	set_message(note, message);
}
