/*
 * Reading and building json-c values. A value that is NULL, missing or of
 * another type reads as empty, so callers need no check at each step.
 */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include <json-c/json_object.h>
#include <json-c/json_object_iterator.h>

#include "scanner/base/buf.h"
#include "scanner/base/digest.h"

#define JSON_DEPTH_MAX 128

/*
 * Parses exactly one object. On failure returns NULL, and points `problem`,
 * unless that is NULL, at a constant that gives the cause.
 */
json_object *json_parse(struct span text, const char **problem);

/* Each follows a path such as "message.content". "" is the value itself. */
json_object *json_get(json_object *o, const char *path);
struct span json_text(json_object *o, const char *path);
const char *json_str(json_object *o, const char *path); /* or NULL */
int64_t json_int(json_object *o, const char *path);
bool json_true(json_object *o, const char *path);
bool json_is(json_object *o, const char *path, const char *text);
bool json_is_map(json_object *o);

/* A member by its whole key, which may have dots; or NULL. */
json_object *json_member(json_object *o, const char *key);

size_t json_count(json_object *array);
json_object *json_at(json_object *array, size_t i);

struct json_cursor {
	json_object *of, *v;
	size_t i;
};

#define JSON_EACH(it, array)                                                  \
	for (struct json_cursor it = { (array), NULL, 0 };                    \
	     (it).v = json_at((it).of, (it).i), (it).i < json_count((it).of); \
	     (it).i++)

struct json_field {
	const char *key; /* NULL past the last field */
	json_object *val;
	struct json_object_iterator next, end;
};

struct json_field json_first_field(json_object *o);
void json_next_field(struct json_field *it);

/* Visits an object's fields, in order. Anything but an object has none. */
#define JSON_FIELDS(it, object)                                         \
	for (struct json_field it = json_first_field(object); (it).key; \
	     json_next_field(&(it)))

/* Appends every string within the value to `out`, each on a line of its own. */
void json_strings(json_object *o, struct buf *out);

/* Makes a JSON string, with U+FFFD in place of invalid UTF-8. */
json_object *json_string(struct span text);

/* The container takes over `value`, which is returned for filling in. */
json_object *json_set(json_object *o, const char *key, json_object *value);
json_object *json_add(json_object *array, json_object *value);
void json_set_str(json_object *o, const char *key, const char *s); /* or null */
void json_set_int(json_object *o, const char *key, int64_t value);
void json_set_bool(json_object *o, const char *key, bool value);
void json_set_time(json_object *o, const char *key, int64_t time); /* 0: null */
void json_set_strings(json_object *o, const char *key,
		      const struct strings *list);
void json_add_str(json_object *array, const char *s);
void json_set_digest(json_object *o, const char *key, const struct digest *d);

/*
 * Strings that must come back byte for byte, such as paths: '%', NUL and
 * invalid UTF-8 are written as %XX. The caller frees the result of
 * json_bytes().
 */
json_object *json_escaped(struct span bytes);
void json_unescape(struct buf *out, struct span text); /* replaces `out` */
void json_set_bytes(json_object *o, const char *key, const char *s);
char *json_bytes(json_object *o, const char *path);

/* Each adds an empty object or array, and returns it. */
json_object *json_add_object(json_object *array);
json_object *json_set_object(json_object *o, const char *key);
json_object *json_set_array(json_object *o, const char *key);

/* Formats a value on one line. Borrowed until the value is changed or freed. */
struct span json_dump(json_object *o);

#endif
