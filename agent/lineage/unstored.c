#include "agent/lineage/unstored.h"

#include "scanner/base/file.h"
#include "scanner/text/plain.h"

#define UNSTORED_MAX (4 * MIB)

bool unstored_read(const struct version *v, struct buf *out)
{
	struct buf bytes = { 0 }, scratch = { 0 };
	bool read = file_read(v->path, &bytes, UNSTORED_MAX) == 0;
	struct span text = plain_decode(buf_span(&bytes), &scratch);

	read = read && !(text.n && memchr(text.p, '\0', text.n));
	buf_add(out, text);
	buf_addc(out, '\n');
	for (size_t i = 0; read && i < text.n; i++) {
		char c = text.p[i];

		if (c == '\\' && i + 1 < text.n) {
			c = text.p[++i];
			if (is_one_of(c, "nrt"))
				c = c == 't' ? ' ' : '\n';
		} else if (c == '"') {
			c = '\n';
		}
		buf_addc(out, c);
	}
	buf_release(&bytes);
	buf_release(&scratch);
	return read;
}
