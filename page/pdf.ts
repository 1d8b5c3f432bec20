/** The PDF that this document shows, in base64. Null if it cannot be had again, or is too large. */
export async function readPdf(maxBytes: number): Promise<string | null> {
  const response = await fetch(location.href, { cache: 'force-cache' }).catch(() => undefined);
  const blob = response?.ok ? await response.blob() : undefined;
  if (!blob || blob.size > maxBytes || !(await blob.slice(0, 1024).text()).includes('%PDF-')) return null;
  const reader = new FileReader();
  await new Promise(resolve => {
    reader.addEventListener('loadend', resolve);
    reader.readAsDataURL(blob);
  });
  return typeof reader.result === 'string' ? reader.result.slice(reader.result.lastIndexOf(',') + 1) : null;
}
