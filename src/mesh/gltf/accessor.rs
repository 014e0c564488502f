//! Reads the elements of a glTF accessor: interleaved, sparse, quantised or plain.
//!
//! The gltf crate's own readers take only the component types of the core specification, and panic on an accessor
//! that overruns its buffer.

use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType};
use gltf::json::validation::{Checked, USize64};
use gltf::json::{self, Index};

use super::file::Gltf;

/// An accessor whose every element is known to lie inside its buffers.
#[derive(Clone, Copy)]
pub struct Accessor<'a> {
    pub count: usize,
    /// The numbers in an element.
    width: usize,
    /// With no buffer view, every element is zero.
    dense: Option<Rows<'a>>,
    /// The indices of the elements that are replaced, in rising order, and their values.
    sparse: Option<(Rows<'a>, Rows<'a>)>,
    is_normalized: bool,
}

#[derive(Clone, Copy)]
struct Rows<'a> {
    bytes: &'a [u8],
    count: usize,
    stride: usize,
    component: ComponentType,
}

impl<'a> Rows<'a> {
    /// `None` if they do not fit the view.
    fn new(
        gltf: &'a Gltf,
        view: Index<json::buffer::View>,
        offset: USize64,
        count: USize64,
        (component, width): (ComponentType, usize),
    ) -> Option<Self> {
        let count = usize::try_from(count.0).ok()?;
        let size = component.size() * width;
        let stride =
            gltf.json.get(view)?.byte_stride.map(|stride| stride.0).filter(|it| *it > 0).unwrap_or(size);
        let bytes = gltf.view(view)?.get(usize::try_from(offset.0).ok()?..)?;
        let needed =
            count.checked_sub(1).map_or(Some(0), |last| last.checked_mul(stride)?.checked_add(size))?;
        (needed <= bytes.len()).then_some(Self { bytes, count, stride, component })
    }

    fn number(&self, row: usize, column: usize) -> f64 {
        fn first<const N: usize>(bytes: &[u8]) -> [u8; N] {
            bytes.first_chunk().copied().unwrap_or([0; N])
        }
        let bytes = &self.bytes[row * self.stride + column * self.component.size()..];
        match self.component {
            ComponentType::I8 => i8::from_le_bytes(first(bytes)).into(),
            ComponentType::U8 => u8::from_le_bytes(first(bytes)).into(),
            ComponentType::I16 => i16::from_le_bytes(first(bytes)).into(),
            ComponentType::U16 => u16::from_le_bytes(first(bytes)).into(),
            ComponentType::U32 => u32::from_le_bytes(first(bytes)).into(),
            ComponentType::F32 => f32::from_le_bytes(first(bytes)).into(),
        }
    }

    /// What a normalized number is divided by.
    fn greatest(&self) -> f64 {
        match self.component {
            ComponentType::I8 => i8::MAX.into(),
            ComponentType::U8 => u8::MAX.into(),
            ComponentType::I16 => i16::MAX.into(),
            ComponentType::U16 => u16::MAX.into(),
            ComponentType::U32 | ComponentType::F32 => 1.0,
        }
    }

    /// The row whose first number is `wanted`, of rows that are in rising order.
    fn find(&self, wanted: f64) -> Option<usize> {
        let mut low = 0;
        let mut high = self.count;
        while low < high {
            let middle = low.midpoint(high);
            if self.number(middle, 0) < wanted { low = middle + 1 } else { high = middle }
        }
        (low < self.count && self.number(low, 0) == wanted).then_some(low)
    }
}

impl<'a> Accessor<'a> {
    /// The accessor at `index`, whose elements must have at least `width` numbers.
    pub fn new(gltf: &'a Gltf, index: Index<json::Accessor>, width: usize) -> Result<Self, String> {
        let fault = |problem: &str| format!("accessor {index} {problem}");
        let accessor = gltf.json.get(index).ok_or_else(|| fault("does not exist"))?;
        let (Checked::Valid(GenericComponentType(component)), Checked::Valid(ty)) =
            (accessor.component_type, accessor.type_)
        else {
            return Err(fault("has an unknown type"));
        };
        if ty.multiplicity() < width {
            return Err(fault(&format!("has too few numbers in an element: it needs {width}")));
        }
        let element = (component, ty.multiplicity());
        let rows = |view, offset, count, element| {
            Rows::new(gltf, view, offset, count, element)
                .ok_or_else(|| fault("reaches past the end of its buffer"))
        };
        let offset = accessor.byte_offset.unwrap_or_default();
        let sparse = accessor.sparse.as_ref().map(
            |json::accessor::sparse::Sparse { count, indices, values, .. }| {
                let Checked::Valid(IndexComponentType(index)) = indices.component_type else {
                    return Err(fault("has an unknown type of index"));
                };
                let indices = rows(indices.buffer_view, indices.byte_offset, *count, (index, 1))?;
                Ok((indices, rows(values.buffer_view, values.byte_offset, *count, element)?))
            },
        );
        Ok(Self {
            count: usize::try_from(accessor.count.0).unwrap_or(usize::MAX),
            width: element.1,
            dense: accessor
                .buffer_view
                .map(|view| rows(view, offset, accessor.count, element))
                .transpose()?,
            sparse: sparse.transpose()?,
            is_normalized: accessor.normalized && component != ComponentType::F32,
        })
    }

    /// The first `N` numbers of an element. Those that it lacks are 1, as the alpha of a colour is.
    pub fn get<const N: usize>(&self, index: usize) -> [f64; N] {
        let replaced = self.sparse.and_then(|(indices, values)| Some((values, indices.find(index as f64)?)));
        let place = replaced.or(self.dense.filter(|rows| index < rows.count).map(|rows| (rows, index)));
        std::array::from_fn(|column| match place {
            _ if column >= self.width => 1.0,
            Some((rows, row)) if self.is_normalized => (rows.number(row, column) / rows.greatest()).max(-1.0),
            Some((rows, row)) => rows.number(row, column),
            None => 0.0,
        })
    }
}
