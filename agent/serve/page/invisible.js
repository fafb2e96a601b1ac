// Characters that draw nothing, or that reorder their neighbours.

const UNSEEN = /([\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]+)/u;

/** @param {string} text */
export function hasInvisible(text) {
	return UNSEEN.test(text);
}

/**
 * As the command line spells it.
 * @param {string} character
 */
function spell(character) {
	const code = character.codePointAt(0) ?? 0;

	if (character === '\n' || character === '\r')
		return character === '\n' ? '\\n' : '\\r';
	return code < 0x80
		? `\\x${code.toString(16).padStart(2, '0')}`
		: `\\u{${code.toString(16)}}`;
}

/**
 * Cuts text into what shows as it is and what had to be spelled out.
 * @param {string} text
 * @returns {{text: string, spelled: boolean}[]}
 */
export function pieces(text) {
	return text.split(UNSEEN).map((piece, i, all) => {
		const plain = i % 2 === 0 || /^\t+$/.test(piece) ||
			(piece === '\ufe0f' && /\p{Extended_Pictographic}$/u.test(all[i - 1]));

		return { text: plain ? piece : Array.from(piece, spell).join(''), spelled: !plain };
	}).filter(piece => piece.text);
}

/** @param {string} text */
export function spelledOut(text) {
	return pieces(text).map(piece => piece.text).join('');
}
