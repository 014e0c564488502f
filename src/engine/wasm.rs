//! Runs a program's WASM modules, all within one budget of fuel and one of memory.

use std::collections::HashMap;

use wasmi::errors::LimiterError;
use wasmi::{Func, Instance, Linker, Memory, MemoryType, Module, Store, TrapCode, Val, ValType};

use crate::limits;
use crate::program::{Blob, Data, FormId, Forms, Id, Invalid, Table, WasmCall, wrap};

/// Bytes of memory that the modules may still take.
struct MemoryLeft(usize);

impl MemoryLeft {
    fn take(&mut self, bytes: usize) -> Result<bool, LimiterError> {
        self.0 = self.0.checked_sub(bytes).ok_or(LimiterError::ResourceLimiterDeniedAllocation)?;
        Ok(true)
    }
}

impl wasmi::ResourceLimiter for MemoryLeft {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        _: Option<usize>,
    ) -> Result<bool, LimiterError> {
        self.take(desired.saturating_sub(current))
    }

    fn table_growing(
        &mut self,
        current: usize,
        desired: usize,
        _: Option<usize>,
    ) -> Result<bool, LimiterError> {
        self.take(desired.saturating_sub(current).saturating_mul(size_of::<u64>()))
    }

    fn instances(&self) -> usize {
        limits::WASM_INSTANCES
    }

    fn tables(&self) -> usize {
        usize::MAX
    }

    fn memories(&self) -> usize {
        usize::MAX
    }
}

/// An exported function that returns the address of `length` bytes.
struct Export {
    func: Func,
    memory: Memory,
    /// Reused for each call; their types are the function's.
    parameters: Vec<Val>,
    length: u32,
}

/// wasmi's store, which is created on first use, so that a program with no WASM pays nothing.
#[derive(Default)]
struct LazyStore(Option<Store<MemoryLeft>>);

pub struct Wasm {
    store: LazyStore,
    data: Table<Data, Option<Export>>,
    calls: Table<WasmCall, Export>,
}

impl Wasm {
    pub fn new(forms: &Forms) -> Result<Self, Invalid> {
        let mut store = LazyStore::default();
        let blame = |form: FormId, key| move |problem| Invalid::new(forms, form, problem).at(key);
        let data = forms.data.entries().map(|(id, data)| {
            let Some(wasm) = &data.wasm else { return Ok(None) };
            let instance = store.instantiate(&forms[wasm.file]).map_err(blame(id.into(), "file"))?;
            store.export(instance, &wasm.func, wasm.returns).map(Some).map_err(blame(id.into(), "func"))
        });
        let data = data.collect::<Result<_, _>>()?;
        let mut shared = HashMap::new();
        let calls = forms.wasm_calls.entries().map(|(id, call)| {
            let instance = shared
                .entry((call.file, call.instance))
                .or_insert_with(|| store.instantiate(&forms[call.file]));
            let instance = instance.clone().map_err(blame(id.into(), "file"))?;
            store.export(instance, &call.func, call.returns).map_err(blame(id.into(), "func"))
        });
        Ok(Self { calls: calls.collect::<Result<_, _>>()?, data, store })
    }

    /// Resets the fuel for a new draw.
    pub fn refuel(&mut self) {
        if let Some(store) = &mut self.store.0 {
            set_fuel(store, limits::WASM_DRAW_FUEL);
        }
    }

    /// Calls the function of a `wasm-data`.
    pub fn data(&mut self, id: Id<Data>) -> Result<&[u8], String> {
        self.data[id].as_mut().map_or(Ok(&[]), |export| self.store.call(export, std::iter::empty()))
    }

    pub fn call(&mut self, id: Id<WasmCall>, arguments: impl Iterator<Item = f64>) -> Result<&[u8], String> {
        self.store.call(&mut self.calls[id], arguments)
    }

    /// The contents of a buffer with `:file`.
    pub fn generate(&mut self, module: &Blob, start: u32, length: u32) -> Result<&[u8], String> {
        let (instance, _) = self.store.instantiate(module)?;
        let store = self.store.get();
        if let Some(func) = instance.get_func(&*store, "gen") {
            let ty = func.ty(&*store);
            let [parameters, mut results] = [ty.params(), ty.results()].map(zeros);
            func.call(&mut *store, &parameters, &mut results).map_err(failure)?;
        }
        let memory = instance.get_memory(&*store, "m").ok_or("its WASM module exports no memory `m`")?;
        read(store, memory, start, length)
    }
}

/// An instance, and the memory that it imports, if it does.
type Running = (Instance, Option<Memory>);

impl LazyStore {
    fn get(&mut self) -> &mut Store<MemoryLeft> {
        self.0.get_or_insert_with(|| {
            let engine = wasmi::Engine::new(wasmi::Config::default().consume_fuel(true));
            let mut store = Store::new(&engine, MemoryLeft(limits::WASM_MEMORY));
            store.limiter(|memory_left| memory_left);
            set_fuel(&mut store, limits::WASM_LOAD_FUEL);
            store
        })
    }

    fn instantiate(&mut self, blob: &Blob) -> Result<Running, String> {
        let store = self.get();
        // Each instance holds a copy of its module.
        store.data_mut().take(blob.size()).map_err(|_| out_of_memory())?;
        let module = Module::new(store.engine(), blob.unpacked())
            .map_err(|error| format!("its file is not a valid WASM module: {}", one_line(&error)))?;
        let mut linker = Linker::new(store.engine());
        linker.allow_shadowing(true);
        let mut memory = None;
        for import in module.imports() {
            let defined = match (import.module(), import.name(), import.ty().func()) {
                ("env", "memory", None) => {
                    if import.ty().memory().is_none_or(|ty| ty.minimum() > 1 || ty.maximum().is_some()) {
                        return Err("its WASM module must import `env.memory` as one page with no maximum; \
                                    for any other size, export a `memory` of its own"
                            .into());
                    }
                    let page = Memory::new(&mut *store, MemoryType::new(1, None)).map_err(failure)?;
                    linker.define("env", "memory", *memory.insert(page))
                }
                ("env", "abort", Some(ty)) => linker.func_new("env", "abort", ty.clone(), |_, _, _| {
                    Err(wasmi::Error::new("it called `abort`"))
                }),
                (module, name, _) => {
                    let name = format!("{module}.{name}");
                    let offer = "only `env.memory` and `env.abort` are on offer";
                    return Err(format!("its WASM module imports `{}`; {offer}", name.escape_debug()));
                }
            };
            defined.map_err(|error| failure(error.into()))?;
        }
        Ok((linker.instantiate_and_start(store, &module).map_err(failure)?, memory))
    }

    fn export(&mut self, (instance, imported): Running, name: &str, length: u32) -> Result<Export, String> {
        let store = &*self.get();
        let shown = name.escape_debug();
        let func =
            instance.get_func(store, name).ok_or(format!("its WASM module exports no function `{shown}`"))?;
        let memory = instance.get_memory(store, "memory").or(imported);
        let memory = memory.ok_or("its WASM module neither exports `memory` nor imports `env.memory`")?;
        let ty = func.ty(store);
        if ty.results() != [ValType::I32] {
            return Err(format!("`{shown}` must return one i32, the address of its result"));
        }
        if !ty.params().iter().all(|ty| matches!(ty, ValType::I32 | ValType::F32 | ValType::F64)) {
            return Err(format!("the parameters of `{shown}` must be i32, f32 or f64"));
        }
        Ok(Export { func, memory, parameters: zeros(ty.params()), length })
    }

    fn call(
        &mut self,
        export: &mut Export,
        mut arguments: impl Iterator<Item = f64>,
    ) -> Result<&[u8], String> {
        for parameter in &mut export.parameters {
            let number = arguments.next().unwrap_or(f64::NAN);
            *parameter = match parameter {
                Val::F32(_) => (number as f32).into(),
                Val::F64(_) => number.into(),
                _ => wrap(number).cast_signed().into(),
            };
        }
        let store = self.get();
        let mut address = [Val::I32(0)];
        export.func.call(&mut *store, &export.parameters, &mut address).map_err(failure)?;
        read(store, export.memory, address[0].i32().unwrap_or_default().cast_unsigned(), export.length)
    }
}

fn set_fuel(store: &mut Store<MemoryLeft>, fuel: u64) {
    store.set_fuel(fuel).expect("the engine is configured to consume fuel");
}

fn zeros(types: &[ValType]) -> Vec<Val> {
    types.iter().map(|ty| Val::default_for_ty(*ty)).collect()
}

fn read(store: &Store<MemoryLeft>, memory: Memory, start: u32, length: u32) -> Result<&[u8], String> {
    let bytes = memory.data(store).get(start as usize..).and_then(|rest| rest.get(..length as usize));
    bytes.ok_or_else(|| format!("{length} bytes at address {start} lie outside the WASM module's memory"))
}

fn failure(error: wasmi::Error) -> String {
    let text = one_line(&error);
    match error.as_trap_code() {
        Some(TrapCode::OutOfFuel) => format!(
            "its WASM passes the limit on fuel: {} instructions to load, and {} for each draw",
            limits::WASM_LOAD_FUEL,
            limits::WASM_DRAW_FUEL,
        ),
        Some(TrapCode::GrowthOperationLimited) => out_of_memory(),
        // wasmi nests this cause in a different error for each place that can allocate.
        _ if text.contains("resource limiter") => out_of_memory(),
        _ => format!("its WASM failed: {text}"),
    }
}

fn out_of_memory() -> String {
    format!("its WASM passes the limit of {} MiB of memory", limits::WASM_MEMORY >> 20)
}

fn one_line(error: &wasmi::Error) -> String {
    crate::text::one_line(&error.to_string())
}
