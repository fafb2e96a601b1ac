/* Reads a JSON file, and parses it only if its bytes differ from the last. */
#ifndef NOTICE_JSON_MEMO_H
#define NOTICE_JSON_MEMO_H

#include "scanner/base/json.h"

/* All zeros is empty. */
struct json_memo {
	struct buf text;
	json_object *value;
};

/* NULL if it cannot be read. The caller puts the value, which `m` shares. */
json_object *json_memo_read(struct json_memo *m, const char *path, size_t max);
void json_memo_release(struct json_memo *m);

#endif
