#include "scanner/base/percent.h"

void percent_encode(struct buf *out, struct span text, const char *unsafe)
{
	for (size_t i = 0; i < text.n; i++) {
		unsigned char c = (unsigned char)text.p[i];

		if (c < ' ' || c > '~' || c == '%' || is_one_of(c, unsafe))
			buf_addf(out, "%%%02X", c);
		else
			buf_addc(out, (char)c);
	}
}

bool percent_decode(struct buf *out, struct span text)
{
	bool valid = true;

	for (size_t i = 0; i < text.n; i++) {
		char c = text.p[i];

		if (c == '%' && i + 2 < text.n &&
		    hex_value(text.p[i + 1]) >= 0 &&
		    hex_value(text.p[i + 2]) >= 0) {
			c = (char)(hex_value(text.p[i + 1]) * 16 +
				   hex_value(text.p[i + 2]));
			i += 2;
		} else if (c == '%') {
			valid = false;
		}
		buf_addc(out, c);
	}
	return valid;
}
