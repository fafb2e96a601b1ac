#include "agent/notice/json_memo.h"

#include "scanner/base/file.h"

json_object *json_memo_read(struct json_memo *m, const char *path, size_t max)
{
	struct buf text = { 0 };

	file_read(path, &text, max);
	if (span_eq(buf_span(&text), buf_span(&m->text))) {
		buf_release(&text);
	} else {
		json_memo_release(m);
		*m = (struct json_memo){ text,
					 json_parse(buf_span(&text), NULL) };
	}
	return json_object_get(m->value);
}

void json_memo_release(struct json_memo *m)
{
	buf_release(&m->text);
	json_object_put(m->value);
	*m = (struct json_memo){ 0 };
}
