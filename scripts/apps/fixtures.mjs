// What several apps' tasks share.

export const ACCOUNT = { user: 'admin1', password: 'tulip-harbor-42' };

/** An editor that indents by itself, or closes brackets and quotes, spoils this when it is typed key by key. */
export const PYTHON_CODE = `def total(orders):
    result = {"sum": 0}
    for order in orders:
        if order["paid"]:
            result["sum"] += order["price"]
    return result["sum"]

print("total", total([{"paid": True, "price": 1200}, {"paid": False, "price": 5}, {"paid": True, "price": 34}]))`;

/** Files for uploads. They are written to each MCP server's working folder. */
export const UPLOADS = {
  'stock.csv': 'item,stock\nkettle,12\nlamp,47\ndesk,3\n',
  'notes.txt': 'Dock 4 is closed on Mondays.\n',
  'pier.png': Buffer.from(
    'iVBORw0KGgoAAAANSUhEUgAAABAAAAAQCAIAAACQkWg2AAAAGUlEQVR42mNkaGhgIAUwMZAIRjWMahg6GgBBvQEgL5Ky8wAAAABJRU5ErkJggg==',
    'base64',
  ),
};
