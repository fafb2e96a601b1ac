#include "scanner/harness/gate_forms.h"

#include "scanner/base/error.h"
#include "scanner/base/rules.h"

#define REASON "@REASON@"
#define USUAL_DENIAL "{\"decision\":\"block\",\"reason\":\"" REASON "\"}"

/* An item of `loads`, which has `name`, or of `denials`, which has `answer`. */
struct gate_form {
	/* If `when` is set, the input's field of that name must equal `is`. */
	char *when, *is;
	char *name;    /* the field that holds a skill's name */
	char *after;   /* if set, `name` is prose with this before each name */
	char *between; /* if set, `name` is a list with this between names */
	char *answer;
};

static VEC(struct gate_form) forms;
static struct strings cwd_keys;

static int add_forms(const struct yaml *list, const char *keys)
{
	for (size_t i = 0; list && i < list->items.n; i++) {
		const struct yaml *map = &list->items.v[i];
		struct gate_form f = { 0 };

		if (yaml_check_keys(map, keys) ||
		    yaml_copy(map, "when", &f.when) ||
		    yaml_copy(map, "is", &f.is) ||
		    yaml_copy(map, "name", &f.name) ||
		    yaml_copy(map, "after", &f.after) ||
		    yaml_copy(map, "between", &f.between) ||
		    yaml_copy(map, "answer", &f.answer))
			return -1;
		PUSH(forms, f);
	}
	return 0;
}

static int add_profile(void *context, const struct yaml *root)
{
	const struct yaml *gate = yaml_get(root, "gate");

	(void)context;
	if (gate &&
	    (yaml_check_keys(gate, "loads denials cwd") ||
	     yaml_strings(yaml_get(gate, "cwd"), &cwd_keys) ||
	     add_forms(yaml_get(gate, "loads"), "when is name after between") ||
	     add_forms(yaml_get(gate, "denials"), "when is answer")))
		return -1;
	return 0;
}

static void load_forms(void)
{
	if (!forms.n &&
	    rules_load(NULL, "harnesses/*.yaml", add_profile, NULL) < 0)
		die("%s", error_take_message());
}

static bool applies(const struct gate_form *f, json_object *input)
{
	return !f->when || json_is(input, f->when, f->is);
}

/* A name may have its category in front, which is dropped. */
static void add_name(struct strings *names, struct span name)
{
	for (size_t i = name.n; i; i--)
		if (name.p[i - 1] == '/') {
			name = span_skip(name, i);
			break;
		}
	if (name.n && !span_ends(name, ":"))
		PUSH(*names, span_dup(name));
}

void gate_form_names(json_object *input, struct strings *names)
{
	load_forms();
	EACH (f, forms) {
		struct span prose, piece;

		if (!f->name || !applies(f, input))
			continue;
		prose = json_text(input, f->name);
		if (!f->after) {
			const char *between = f->between ? f->between : "";

			while (span_cut(&prose, *between, &piece))
				add_name(names, piece);
			continue;
		}
		span_cut(&prose, *f->after, &piece);
		while (span_cut(&prose, *f->after, &piece)) {
			piece = span_word(piece, "-_:");
			piece.n -= span_ends(piece, ":");
			add_name(names, piece);
		}
	}
}

void gate_form_arguments(json_object *input, struct buf *lines)
{
	json_strings(json_get(input, "tool_input"), lines);
}

struct span gate_form_command(json_object *input, struct buf *lines)
{
	JSON_FIELDS (it, json_get(input, "tool_input"))
		if (!str_eq(it.key, "command"))
			json_strings(it.val, lines);
	return json_text(input, "tool_input.command");
}

const char *hook_input_cwd(json_object *input)
{
	const char *cwd = json_text(input, "cwd").p;

	if (!*cwd)
		load_forms();
	for (size_t i = 0; !*cwd && i < cwd_keys.n; i++)
		cwd = json_text(json_at(json_get(input, cwd_keys.v[i]), 0), "")
			      .p;
	return cwd;
}

json_object *gate_form_denial(json_object *input, const char *reason)
{
	const char *form = USUAL_DENIAL, *at;
	struct buf text = { 0 };
	json_object *answer;

	load_forms();
	EACH (f, forms)
		if (f->answer && strstr(f->answer, REASON) && applies(f, input))
			form = f->answer;
	for (; (at = strstr(form, REASON)); form = at + strlen(REASON))
		buf_addf(&text, "%.*s%s", (int)(at - form), form, reason);
	buf_adds(&text, form);
	answer = json_parse(buf_span(&text), NULL);
	buf_release(&text);
	return answer;
}
