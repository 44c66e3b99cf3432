//! Conversion between the C enums and the integers that cross the boundary.

use std::fmt::Debug;

use strum::VariantArray;

/// A C enum. Callers may pass any integer, so the boundary takes `vx_enum` and converts with `from_raw`.
pub trait CEnum: Copy + Debug + PartialEq + 'static {
    /// The enum's tag in C.
    const NAME: &str;
    /// Every enumerator, in the order of declaration.
    const ALL: &[Self];

    fn raw(self) -> i32;

    fn from_raw(raw: i32) -> Option<Self> {
        Self::ALL.iter().copied().find(|value| value.raw() == raw)
    }
}

/// Implements [`CEnum`] and, as in C, puts the enumerators in the scope of the enum itself.
macro_rules! c_enums {
    ($($name:ident,)*) => {$(
        pub use super::$name::*;

        impl CEnum for super::$name {
            const NAME: &str = stringify!($name);
            const ALL: &[Self] = Self::VARIANTS;

            fn raw(self) -> i32 {
                self as i32
            }
        }
    )*};
}

c_enums! {
    vx_accessor_e,
    vx_action_e,
    vx_array_attribute_e,
    vx_bool_e,
    vx_border_e,
    vx_border_policy_e,
    vx_channel_e,
    vx_channel_range_e,
    vx_color_space_e,
    vx_comp_metric_e,
    vx_context_attribute_e,
    vx_context_attribute_event_e,
    vx_convert_policy_e,
    vx_convolution_attribute_e,
    vx_delay_attribute_e,
    vx_df_image_e,
    vx_direction_e,
    vx_directive_e,
    vx_distribution_attribute_e,
    vx_enum_e,
    vx_event_type_e,
    vx_graph_attribute_e,
    vx_graph_attribute_pipelining_e,
    vx_graph_schedule_mode_type_e,
    vx_graph_state_e,
    vx_hint_e,
    vx_image_attribute_e,
    vx_interpolation_type_e,
    vx_kernel_attribute_e,
    vx_kernel_attribute_streaming_e,
    vx_kernel_e,
    vx_lbp_format_e,
    vx_library_e,
    vx_lut_attribute_e,
    vx_map_flag_e,
    vx_matrix_attribute_e,
    vx_memory_type_e,
    vx_meta_valid_rect_attribute_e,
    vx_node_attribute_e,
    vx_node_attribute_streaming_e,
    vx_node_state_e,
    vx_non_linear_filter_e,
    vx_norm_type_e,
    vx_object_array_attribute_e,
    vx_parameter_attribute_e,
    vx_parameter_state_e,
    vx_pattern_e,
    vx_pyramid_attribute_e,
    vx_reference_attribute_e,
    vx_reference_attribute_pipelining_e,
    vx_remap_attribute_e,
    vx_round_policy_e,
    vx_scalar_attribute_e,
    vx_scalar_operation_e,
    vx_status_e,
    vx_target_e,
    vx_tensor_attribute_e,
    vx_termination_criteria_e,
    vx_threshold_attribute_e,
    vx_threshold_type_e,
    vx_type_e,
    vx_user_data_object_attribute_e,
    vx_vendor_id_e,
}

// Of extensions.
c_enums! {
    ago_type_public_e,
    vx_array_attribute_amd_e,
    vx_context_attribute_amd_e,
    vx_directive_amd_e,
    vx_graph_attribute_amd_e,
    vx_image_attribute_amd_e,
    vx_kernel_attribute_amd_e,
    vx_kernel_nn_ext_e,
    vx_memory_type_amd_e,
    vx_nn_activation_function_e,
    vx_nn_norm_type_e,
    vx_nn_pooling_type_e,
    vx_nn_rounding_type_e,
    vx_nn_type_e,
    vx_node_attribute_amd_e,
    vx_scalar_attribute_amd_e,
    vx_tensor_attribute_amd_e,
}
