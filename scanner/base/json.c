#include "scanner/base/json.h"

#include <json-c/json.h>
#include <limits.h>

#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/percent.h"
#include "scanner/base/utf8.h"

static const char *parse_problem(json_tokener *tokener, json_object *o,
				 size_t n)
{
	enum json_tokener_error error = json_tokener_get_error(tokener);

	if (error == json_tokener_continue)
		return "it ends too early";
	if (error == json_tokener_error_depth)
		return "it nests more than 128 levels deep";
	if (error != json_tokener_success)
		return json_tokener_error_desc(error);
	if (json_tokener_get_parse_end(tokener) < n)
		return "text follows the object";
	return json_object_is_type(o, json_type_object) ? NULL
							: "it is not an object";
}

json_object *json_parse(struct span text, const char **problem)
{
	static json_tokener *tokener;
	const char *cause = "it does not start with '{'";
	json_object *o = NULL;

	if (!tokener && !(tokener = json_tokener_new_ex(JSON_DEPTH_MAX + 1)))
		die("out of memory");
	text = span_take(span_trim(text), INT_MAX);
	if (span_starts(text, "{")) {
		json_tokener_reset(tokener);
		o = json_tokener_parse_ex(tokener, text.p, (int)text.n);
		cause = parse_problem(tokener, o, text.n);
	}
	/* The tokener would keep a buffer as large as the longest string. */
	if (text.n > MIB) {
		json_tokener_free(tokener);
		tokener = NULL;
	}
	if (!cause)
		return o;
	if (problem)
		*problem = cause;
	json_object_put(o);
	return NULL;
}

json_object *json_get(json_object *o, const char *path)
{
	struct span rest = span_of(path), name;

	while (o && span_cut(&rest, '.', &name)) {
		char key[64] = "";

		memcpy(key, name.p, MIN(name.n, sizeof(key) - 1));
		if (!json_object_object_get_ex(o, key, &o))
			return NULL;
	}
	return o;
}

const char *json_str(json_object *o, const char *path)
{
	o = json_get(o, path);
	return json_object_is_type(o, json_type_string)
		       ? json_object_get_string(o)
		       : NULL;
}

struct span json_text(json_object *o, const char *path)
{
	o = json_get(o, path);
	if (!json_object_is_type(o, json_type_string))
		return span_of("");
	return (struct span){ json_object_get_string(o),
			      (size_t)json_object_get_string_len(o) };
}

int64_t json_int(json_object *o, const char *path)
{
	o = json_get(o, path);
	return json_object_is_type(o, json_type_int) ? json_object_get_int64(o)
						     : 0;
}

bool json_true(json_object *o, const char *path)
{
	o = json_get(o, path);
	return json_object_is_type(o, json_type_boolean) &&
	       json_object_get_boolean(o);
}

bool json_is(json_object *o, const char *path, const char *text)
{
	return str_eq(json_str(o, path), text);
}

bool json_is_map(json_object *o)
{
	return json_object_is_type(o, json_type_object);
}

json_object *json_member(json_object *o, const char *key)
{
	return json_object_object_get_ex(o, key, &o) ? o : NULL;
}

size_t json_count(json_object *array)
{
	return json_object_is_type(array, json_type_array)
		       ? json_object_array_length(array)
		       : 0;
}

json_object *json_at(json_object *array, size_t i)
{
	return i < json_count(array) ? json_object_array_get_idx(array, i)
				     : NULL;
}

void json_strings(json_object *o, struct buf *out)
{
	if (json_object_is_type(o, json_type_string)) {
		buf_add(out, json_text(o, ""));
		buf_addc(out, '\n');
	}
	JSON_FIELDS (field, o)
		json_strings(field.val, out);
	JSON_EACH (item, o)
		json_strings(item.v, out);
}

json_object *json_string(struct span text)
{
	struct buf valid = { 0 };
	json_object *o;

	if (text.n && utf8_valid_length(text) == text.n)
		return json_object_new_string_len(text.p, (int)text.n);
	utf8_repair(&valid, text);
	o = json_object_new_string_len(buf_str(&valid), (int)valid.n);
	buf_release(&valid);
	return o;
}

json_object *json_set(json_object *o, const char *key, json_object *value)
{
	if (!o || json_object_object_add(o, key, value) < 0)
		die("out of memory");
	return value;
}

json_object *json_add(json_object *array, json_object *value)
{
	if (!array || json_object_array_add(array, value) < 0)
		die("out of memory");
	return value;
}

void json_set_str(json_object *o, const char *key, const char *s)
{
	json_set(o, key, s ? json_string(span_of(s)) : NULL);
}

void json_set_int(json_object *o, const char *key, int64_t value)
{
	json_set(o, key, json_object_new_int64(value));
}

void json_set_bool(json_object *o, const char *key, bool value)
{
	json_set(o, key, json_object_new_boolean(value));
}

void json_set_time(json_object *o, const char *key, int64_t time)
{
	struct clock_text text = clock_iso(time);

	json_set_str(o, key, time ? text.s : NULL);
}

json_object *json_add_object(json_object *array)
{
	return json_add(array, json_object_new_object());
}

json_object *json_set_object(json_object *o, const char *key)
{
	return json_set(o, key, json_object_new_object());
}

json_object *json_set_array(json_object *o, const char *key)
{
	return json_set(o, key, json_object_new_array());
}

void json_add_str(json_object *array, const char *s)
{
	json_add(array, json_string(span_of(s)));
}

void json_set_strings(json_object *o, const char *key,
		      const struct strings *list)
{
	o = json_set_array(o, key);
	EACH (s, *list)
		json_add_str(o, *s);
}

void json_set_digest(json_object *o, const char *key, const struct digest *d)
{
	json_set_str(o, key, digest_hex(d).s);
}

json_object *json_escaped(struct span bytes)
{
	struct buf text = { 0 };
	json_object *o;

	while (bytes.n) {
		int32_t c;
		size_t n = utf8_next(bytes, &c);

		if (c <= 0 || c == '%')
			percent_encode(&text, span_take(bytes, n), "");
		else
			buf_add(&text, span_take(bytes, n));
		bytes = span_skip(bytes, n);
	}
	o = json_string(buf_span(&text));
	buf_release(&text);
	return o;
}

void json_unescape(struct buf *out, struct span text)
{
	buf_resize(out, 0);
	percent_decode(out, text);
}

void json_set_bytes(json_object *o, const char *key, const char *s)
{
	json_set(o, key, s ? json_escaped(span_of(s)) : NULL);
}

char *json_bytes(json_object *o, const char *path)
{
	struct buf bytes = { 0 };

	json_unescape(&bytes, json_text(o, path));
	return buf_detach(&bytes);
}

struct span json_dump(json_object *o)
{
	struct span text = { 0 };

	text.p = json_object_to_json_string_length(
		o, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE,
		&text.n);
	if (!text.p)
		die("out of memory");
	return text;
}

struct json_field json_first_field(json_object *o)
{
	struct json_field it = { 0 };

	if (json_object_is_type(o, json_type_object)) {
		it.next = json_object_iter_begin(o);
		it.end = json_object_iter_end(o);
		json_next_field(&it);
	}
	return it;
}

void json_next_field(struct json_field *it)
{
	it->key = NULL;
	if (json_object_iter_equal(&it->next, &it->end))
		return;
	it->key = json_object_iter_peek_name(&it->next);
	it->val = json_object_iter_peek_value(&it->next);
	json_object_iter_next(&it->next);
}
