// Makes the page match a new drawing. What is unchanged stays in place, and
// with it the focus, the selection and whatever is half typed.

/** @param {Node} node */
function keyOf(node) {
	return node instanceof Element ? node.getAttribute('data-key') : null;
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function patchElement(old, fresh) {
	const value = fresh.getAttribute('value');
	const chosen = fresh instanceof HTMLSelectElement ? fresh.value : '';

	if (old instanceof HTMLInputElement && old.defaultValue !== value && old.value !== value)
		old.value = value ?? '';
	for (const name of old.getAttributeNames())
		if (!fresh.hasAttribute(name) && name !== 'open')
			old.removeAttribute(name);
	for (const attribute of fresh.attributes)
		if (old.getAttribute(attribute.name) !== attribute.value)
			old.setAttribute(attribute.name, attribute.value);
	patch(old, fresh);
	if (old instanceof HTMLSelectElement)
		old.value = chosen;
}

/**
 * Gives `old` the children of `fresh`, which is used up.
 * @param {Element} old
 * @param {Element} fresh
 */
export function patch(old, fresh) {
	const wanted = Array.from(fresh.childNodes), keys = new Set(wanted.map(keyOf));
	/** @type {Map<string, ChildNode>} */
	const keyed = new Map();
	/** @type {ChildNode[]} */
	const unkeyed = [];

	for (const node of Array.from(old.childNodes)) {
		const key = keyOf(node);

		if (key === null)
			unkeyed.push(node);
		else if (keys.has(key) && !keyed.has(key))
			keyed.set(key, node);
		else
			node.remove();
	}
	unkeyed.reverse();
	const kept = wanted.map(want => {
		const key = keyOf(want), have = key === null ? unkeyed.pop() : keyed.get(key);

		if (key !== null)
			keyed.delete(key);
		if (have?.nodeName !== want.nodeName) {
			have?.remove();
			return want;
		}
		if (have instanceof Element && want instanceof Element)
			patchElement(have, want);
		else if (have.nodeValue !== want.nodeValue)
			have.nodeValue = want.nodeValue;
		return have;
	});
	unkeyed.forEach(node => node.remove());

	let at = old.firstChild;

	for (const node of kept)
		if (node === at)
			at = node.nextSibling;
		else
			old.insertBefore(node, at);
}
