// Returns each visible text whose contrast with what is behind it is below WCAG AA's 4.5 to 1.
const canvas = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });

function luminance(layers) {
  for (const colour of layers) {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
  }
  const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data]
    .map(value => value / 255)
    .map(value => value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

const backgrounds = node => node ? [...backgrounds(node.parentElement), getComputedStyle(node).backgroundColor] : ['white'];
const hasText = node => node.matches('input') || [...node.childNodes].some(child => child.nodeType === Node.TEXT_NODE && child.data.trim());

return [...document.body.querySelectorAll('*')].filter(node => hasText(node) && node.checkVisibility()).flatMap(node => {
  const { color } = getComputedStyle(node, node.placeholder && !node.value ? '::placeholder' : null);
  const pair = [backgrounds(node), [...backgrounds(node), color]].map(layers => luminance(layers) + 0.05);
  const ratio = Math.max(...pair) / Math.min(...pair);
  return ratio < 4.5 ? [`${node.textContent || node.id}: ${ratio.toFixed(2)}`] : [];
});
