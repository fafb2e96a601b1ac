#include "scanner/text/toml_frame.h"

static const char *triple(char quote)
{
	return quote == '"' ? "\"\"\"" : "'''";
}

static bool closes(struct span text, char quote)
{
	for (size_t i = 0; i < text.n; i++)
		if (span_starts(span_skip(text, i), triple(quote)))
			return true;
		else if (quote == '"' && text.p[i] == '\\')
			i++;
	return false;
}

void toml_frame_next(char *open, struct span line, struct buf *frame)
{
	struct span value = line, key;
	char quote;

	buf_resize(frame, 0);
	if (*open) {
		if (closes(line, *open)) {
			buf_adds(frame, triple(*open));
			*open = 0;
		}
		return;
	}
	if (!span_cut(&value, '=', &key) || span_has(key, "#"))
		return;
	value = span_trim(value);
	if (!value.n || !is_one_of(quote = value.p[0], "\"'"))
		return;
	buf_add(frame, span_take(line, (size_t)(value.p - line.p)));
	if (span_starts(value, triple(quote)) &&
	    !closes(span_skip(value, 3), quote))
		buf_adds(frame, triple(*open = quote));
	else
		buf_addf(frame, "%c%c", quote, quote);
}
