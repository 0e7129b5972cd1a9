use soa_core::SoaVec;

mod inner {
    #[derive(soa_core::Soa)]
    pub struct Row {
        secret: u8,
    }
}

fn main() {
    let mut rows = SoaVec::<inner::Row>::new();
    let _ = rows.at(0).secret;
    let _ = rows.at_mut(0).secret;
    let _ = rows.columns().secret;
    let _ = rows.columns_mut().secret;
}
