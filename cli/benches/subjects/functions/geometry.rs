use morphcheck::metamorphic;

#[derive(Clone, Debug, morphcheck::Input)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Debug, morphcheck::Input)]
pub struct Cell {
    pub row: i32,
    pub column: i32,
}

#[derive(Clone, Debug, morphcheck::Input)]
pub struct Rect {
    pub left: i32,
    pub top: i32,
    pub width: u16,
    pub height: u16,
}

// ensures: out >= 0.0
#[metamorphic()]
pub fn path_length(points: &[Point]) -> f64 {
    let mut length = 0.0;
    for i in 1..points.len() {
        let dx = points[i].x - points[i - 1].x;
        let dy = points[i].y - points[i - 1].y;
        length += (dx * dx + dy * dy).sqrt();
    }
    length
}

// ensures: out >= 0.0
#[metamorphic()]
pub fn triangle_area(a: &Point, b: &Point, c: &Point) -> f64 {
    let cross = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    let doubled = if cross < 0.0 { -cross } else { cross };
    doubled / 2.0
}

// ensures: out <= i64::from(a.width) * i64::from(a.height)
#[metamorphic()]
pub fn overlap_area(a: &Rect, b: &Rect) -> i64 {
    let right = (i64::from(a.left) + i64::from(a.width)).min(i64::from(b.left) + i64::from(b.width));
    let bottom = (i64::from(a.top) + i64::from(a.height)).min(i64::from(b.top) + i64::from(b.height));
    let width = right - i64::from(a.left.max(b.left));
    let height = bottom - i64::from(a.top.max(b.top));
    if width > 0 && height > 0 { width * height } else { 0 }
}

// ensures: !out || (rect.width > 0 && rect.height > 0)
#[metamorphic()]
pub fn covers(rect: &Rect, cell: &Cell) -> bool {
    let across = i64::from(cell.column) - i64::from(rect.left);
    let down = i64::from(cell.row) - i64::from(rect.top);
    across >= 0 && across < i64::from(rect.width) && down >= 0 && down < i64::from(rect.height)
}

/// The index of the first of the cells that are the fewest steps from `from`.
// ensures: out.is_some() == !cells.is_empty()
#[metamorphic()]
pub fn nearest(cells: &[Cell], from: &Cell) -> Option<usize> {
    let (mut best, mut fewest) = (None, u64::MAX);
    for (i, cell) in cells.iter().enumerate() {
        let steps = u64::from(cell.row.abs_diff(from.row)) + u64::from(cell.column.abs_diff(from.column));
        if steps < fewest {
            best = Some(i);
            fewest = steps;
        }
    }
    best
}
